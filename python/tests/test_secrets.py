"""A secret is not shown, copied or used twice by accident."""

import copy
import functools
import pickle
from collections.abc import Callable

import pytest

import latkex
from latkex import Kem, PrivateKey

KEM = Kem("ML-KEM-768")
SECRETS = {
    "<latkex.Secret for ML-KEM-768>": KEM.generate()[0],
    "<latkex.SharedSecret of 32 bytes>": KEM.encapsulate(KEM.generate()[1])[1],
    "<latkex.PrivateKey for ML-KEM-768>": PrivateKey.generate(KEM),
}
PICKLERS = [functools.partial(pickle.dumps, protocol=number) for number in range(pickle.HIGHEST_PROTOCOL + 1)]
CLASSES = [latkex.Kem, latkex.Secret, latkex.SharedSecret, latkex.PrivateKey, latkex.PublicKey]


@pytest.mark.parametrize("shown", SECRETS)
def test_a_secret_shows_nothing_of_itself(shown: str) -> None:
    secret = SECRETS[shown]
    assert repr(secret) == str(secret) == f"{secret}" == shown


@pytest.mark.parametrize("secret", SECRETS.values(), ids=SECRETS)
@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, *PICKLERS])
def test_a_secret_cannot_be_pickled_or_copied(secret: object, duplicate: Callable[[object], object]) -> None:
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        duplicate(secret)


@pytest.mark.parametrize("secret", SECRETS.values(), ids=SECRETS)
@pytest.mark.parametrize("expose", [memoryview, vars, list])
def test_a_secret_has_no_other_way_out(secret: object, expose: Callable[[object], object]) -> None:
    with pytest.raises(TypeError):
        expose(secret)


@pytest.mark.parametrize("kind", CLASSES)
def test_no_class_can_be_subclassed_or_made_empty(kind: type) -> None:
    with pytest.raises(TypeError):
        type("Subclass", (kind,), {})
    with pytest.raises(TypeError):
        object.__new__(kind)
    if kind is not Kem:
        with pytest.raises(TypeError):
            kind()


def test_shared_secrets_compare_by_value_and_have_no_hash() -> None:
    secret, public = KEM.generate()
    ciphertext, sent = KEM.encapsulate(public)
    received = secret.decapsulate(ciphertext)
    _, other = KEM.encapsulate(public)
    for equal in [received, bytes(received)]:
        assert (sent == equal, equal == sent, sent != equal) == (True, True, False)
    for different in [other, bytes(other), bytes(sent)[:-1], bytes(sent).hex(), None]:
        assert (sent == different, sent != different) == (False, True)
    with pytest.raises(TypeError, match="unhashable"):
        hash(sent)


def test_a_secret_is_used_once(kem: Kem) -> None:
    secret, public = kem.generate()
    ciphertext, _ = kem.encapsulate(public)
    secret.decapsulate(ciphertext)
    with pytest.raises(latkex.Error, match="used already"):
        secret.decapsulate(ciphertext)


def test_a_refused_ciphertext_uses_the_secret_up() -> None:
    secret, public = KEM.generate()
    ciphertext, _ = KEM.encapsulate(public)
    with pytest.raises(latkex.InvalidMessageError, match="wrong length"):
        secret.decapsulate(ciphertext[1:])
    with pytest.raises(latkex.Error, match="used already"):
        secret.decapsulate(ciphertext)


def test_a_type_error_does_not_use_the_secret_up() -> None:
    secret, public = KEM.generate()
    ciphertext, sent = KEM.encapsulate(public)
    with pytest.raises(TypeError):
        secret.decapsulate(ciphertext.hex())
    assert secret.decapsulate(ciphertext) == sent
