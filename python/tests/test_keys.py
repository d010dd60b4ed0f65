"""Keys that last, and their files."""

import copy
import hashlib
import pickle

import pytest

import latkex
from latkex import Kem, PrivateKey, PublicKey


def has_der(kem: Kem) -> bool:
    return not kem.name.startswith(("FrodoKEM-640", "ees"))


def test_a_key_takes_many_ciphertexts(key: PrivateKey) -> None:
    public = key.public_key()
    for ciphertext, sent in [public.encapsulate(), key.kem.encapsulate(public), key.kem.encapsulate(bytes(public))]:
        assert bytes(key.decapsulate(ciphertext)) == bytes(sent)


def test_each_form_of_a_private_key_gives_the_key_back(key: PrivateKey) -> None:
    pem, seed = key.to_pem(), key.to_seed()
    copies = [
        PrivateKey.from_pem(pem),
        PrivateKey.from_pem(pem.decode()),
        PrivateKey.from_file_contents(pem),
        PrivateKey.from_bytes(key.kem, key.to_bytes()),
    ]
    assert (seed is None) == key.kem.name.startswith("ees")
    if seed is not None:
        copies.append(PrivateKey.from_seed(key.kem.name, seed))
    if has_der(key.kem):
        copies += [PrivateKey.from_der(key.to_der()), PrivateKey.from_file_contents(key.to_der())]

    ciphertext, sent = key.public_key().encapsulate()
    for loaded in copies:
        assert loaded.public_key() == key.public_key()
        assert loaded.decapsulate(ciphertext) == sent


def test_each_form_of_a_public_key_gives_the_key_back(key: PrivateKey) -> None:
    public = key.public_key()
    copies = [
        PublicKey.from_pem(public.to_pem(), key.kem),
        PublicKey.from_pem(public.to_pem().decode(), kem=key.kem.name),
        PublicKey.from_file_contents(public.to_pem(), key.kem),
        PublicKey.from_bytes(public.kem, public.to_bytes()),
        pickle.loads(pickle.dumps(public)),
        copy.copy(public),
    ]
    if has_der(key.kem):
        copies += [PublicKey.from_der(public.to_der()), PublicKey.from_file_contents(public.to_der())]
    assert set(copies) == {public}
    assert public != PrivateKey.generate(key.kem).public_key()
    hashed = public.to_der() if key.kem.name.startswith(("ML-KEM", "X-Wing")) else bytes(public)
    assert public.fingerprint() == hashlib.sha256(hashed).digest()


def test_a_public_file_chooses_no_research_scheme(key: PrivateKey) -> None:
    for read in [PublicKey.from_pem, PublicKey.from_file_contents]:
        if key.kem.status == "standard":
            assert read(key.public_key().to_pem()) == key.public_key()
        else:
            with pytest.raises(latkex.InvalidKeyError, match="read only when you name it"):
                read(key.public_key().to_pem())


@pytest.mark.parametrize(("method", "form"), [("from_pem", "pem"), ("from_der", "der"), ("from_file_contents", "der")])
def test_a_caller_can_insist_on_a_scheme(method: str, form: str) -> None:
    secret = PrivateKey.generate("ML-KEM-512")
    for key in [secret, secret.public_key()]:
        read, contents = getattr(key, method), getattr(key, f"to_{form}")()
        assert read(contents, kem="ML-KEM-512").kem == secret.kem
        with pytest.raises(latkex.InvalidKeyError, match="for ML-KEM-512, not for X-Wing"):
            read(contents, kem="X-Wing")


def test_the_default_is_x_wing() -> None:
    assert PrivateKey.generate().kem.name == "X-Wing"


def test_only_a_reusable_scheme_has_private_keys(kem: Kem) -> None:
    if kem.is_reusable:
        assert PrivateKey.generate(kem).kem == kem
    else:
        with pytest.raises(latkex.UnsupportedError, match="one use"):
            PrivateKey.generate(kem)


def test_a_form_that_the_scheme_lacks_is_unsupported() -> None:
    key = PrivateKey.generate("ees443ep1")
    for operation in [key.to_der, key.public_key().to_der, lambda: PrivateKey.from_seed(key.kem, bytes(32))]:
        with pytest.raises(latkex.UnsupportedError):
            operation()


def test_a_one_use_public_key_is_parsed_and_has_no_file() -> None:
    secret, raw = Kem().generate()
    public = PublicKey.from_bytes(Kem(), raw)
    ciphertext, sent = public.encapsulate()
    assert secret.decapsulate(ciphertext) == sent
    with pytest.raises(latkex.UnsupportedError):
        public.to_pem()


def test_a_file_may_be_as_people_keep_it() -> None:
    key = PrivateKey.generate()
    text = "\ufeffMy key, café\r\n" + key.to_pem().decode().replace("\n", "\r\n") + "The end"
    for contents in [text, text.encode(), text + "\udcff"]:
        assert PrivateKey.from_pem(contents).public_key() == key.public_key()


def test_the_wrong_half_of_a_pair_is_named() -> None:
    key = PrivateKey.generate()
    with pytest.raises(latkex.InvalidKeyError, match="public key"):
        PrivateKey.from_pem(key.public_key().to_pem())
    with pytest.raises(latkex.InvalidKeyError, match="secret key"):
        PublicKey.from_pem(key.to_pem())


@pytest.mark.parametrize("contents", [b"", b"key.pem", b"\x30\x80", b"-----BEGIN PRIVATE KEY-----\n"])
@pytest.mark.parametrize("kind", [PrivateKey, PublicKey])
@pytest.mark.parametrize("method", ["from_pem", "from_der", "from_file_contents"])
def test_what_is_no_key_is_refused(kind: type, method: str, contents: bytes) -> None:
    with pytest.raises(latkex.InvalidKeyError):
        getattr(kind, method)(contents)


def test_a_damaged_raw_key_is_refused() -> None:
    stored = bytearray(PrivateKey.generate("ML-KEM-768").to_bytes())
    stored[-33] ^= 1  # The last byte of H(ek).
    with pytest.raises(latkex.InvalidKeyError, match="does not match"):
        PrivateKey.from_bytes("ML-KEM-768", stored)
    with pytest.raises(latkex.InvalidKeyError, match="try from_seed"):
        PrivateKey.from_bytes("ML-KEM-768", bytes(64))
    with pytest.raises(latkex.InvalidKeyError, match="63 bytes instead of 64"):
        PrivateKey.from_seed("ML-KEM-768", bytes(63))
    with pytest.raises(latkex.InvalidMessageError, match="coefficient"):
        PublicKey.from_bytes("ML-KEM-768", b"\xff" * 1184)


def test_a_public_key_serves_only_its_own_scheme() -> None:
    public = PrivateKey.generate("X-Wing").public_key()
    ciphertext, sent = public.encapsulate()
    assert public.kem.derive_key(sent, public, ciphertext, b"") == public.kem.derive_key(
        sent, bytes(public), ciphertext, b""
    )
    with pytest.raises(latkex.InvalidMessageError, match="for X-Wing, not for X25519MLKEM768"):
        Kem("X25519MLKEM768").encapsulate(public)
