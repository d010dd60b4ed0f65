"""The catalogue, exchanges and derived keys."""

import copy
import hashlib
import hmac
import pickle

import pytest

import latkex
from latkex import Kem

CUSTOM_FRODO = "frodo:n=752,logq=15,bits=4,nbar=8,mbar=8,truncate=0,table=1206/919/406/104/15/1"


def test_both_sides_agree(kem: Kem) -> None:
    secret, public = kem.generate()
    ciphertext, sent = kem.encapsulate(public)
    received = secret.decapsulate(ciphertext)
    assert (type(public), type(ciphertext)) == (bytes, bytes)
    assert (len(public), len(ciphertext), len(sent)) == (kem.public_key_len, kem.ciphertext_len, kem.shared_secret_len)
    assert bytes(sent) == bytes(received)
    assert secret.kem == kem


def test_the_catalogue_describes_a_scheme() -> None:
    kem = Kem(" ml_kem768\n")
    assert (kem.name, str(kem), repr(kem)) == ("ML-KEM-768", "ML-KEM-768", "latkex.Kem('ML-KEM-768')")
    assert (kem.status, kem.is_reusable, kem.tls_name, kem.tls_code) == ("standard", True, "MLKEM768", 0x0201)
    assert (kem.public_key_len, kem.ciphertext_len, kem.shared_secret_len) == (1184, 1088, 32)
    assert (Kem("bcns15").status, Kem("bcns15").quantum_bits) == ("research", 78)
    assert kem.classical_bits > kem.quantum_bits
    assert kem.strength_basis
    assert Kem() == Kem.all()[0] == Kem("X25519MLKEM768") != kem

    custom = Kem(CUSTOM_FRODO)
    assert (custom.status, custom.quantum_bits, custom.strength_basis, custom.tls_code) == ("weak", None, None, None)


@pytest.mark.parametrize("name", ["X-Wing", CUSTOM_FRODO])
def test_a_scheme_is_a_value(name: str) -> None:
    kem = Kem(name)
    assert {kem, Kem(name), Kem(kem), copy.deepcopy(kem), pickle.loads(pickle.dumps(kem))} == {kem}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mlkem786", "the nearest is ML-KEM-768"),
        ("", "unknown scheme"),
        ("a\0\x1b\udc80", "unknown scheme"),
        pytest.param("x" * 10**6, "unknown scheme", id="long"),
        ("frodo:n=0", "Frodo parameters"),
    ],
)
def test_an_unknown_name_gets_a_short_plain_message(name: str, cause: str) -> None:
    with pytest.raises(latkex.UnknownSchemeError, match=cause) as raised:
        Kem(name)
    assert len(str(raised.value)) < 300
    assert str(raised.value).isprintable()


def test_a_weak_scheme_warns_each_side() -> None:
    kem = Kem("frodo-challenge")
    with pytest.warns(UserWarning, match="frodo-challenge is weak") as caught:
        _, public = kem.generate()
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="frodo-challenge is weak"):
        kem.encapsulate(public)


def test_a_bad_message_is_refused_with_its_cause() -> None:
    kem = Kem("ML-KEM-768")
    with pytest.raises(latkex.InvalidMessageError, match="1183 bytes instead of 1184"):
        kem.encapsulate(bytes(1183))
    with pytest.raises(latkex.InvalidMessageError, match="coefficient"):
        kem.encapsulate(b"\xff" * 1184)


def test_an_altered_ciphertext_gives_another_secret() -> None:
    secret, public = Kem().generate()
    ciphertext, sent = Kem().encapsulate(public)
    assert secret.decapsulate(bytes([ciphertext[0] ^ 1]) + ciphertext[1:]) != sent


@pytest.mark.parametrize("name", [name for name in latkex.__all__ if name.endswith("Error")])
def test_the_exceptions_are_one_family_and_cross_processes(name: str) -> None:
    error = pickle.loads(pickle.dumps(getattr(latkex, name)("why")))
    assert isinstance(error, latkex.Error)
    assert (type(error).__name__, str(error)) == (name, "why")


def documented_key(kem: Kem, shared: bytes, public: bytes, ciphertext: bytes, context: bytes, length: int) -> bytes:
    """derive_key as the Rust documentation defines it."""
    fields = [kem.name.encode(), public, ciphertext, context]
    transcript = b"".join(len(field).to_bytes(8, "big") + field for field in fields)
    info = hashlib.sha256(transcript + length.to_bytes(8, "big")).digest()
    extracted = hmac.digest(b"latkex derive_key v1", shared, "sha256")
    blocks = [b""]
    for counter in range(1, 256):
        blocks.append(hmac.digest(extracted, blocks[-1] + info + bytes([counter]), "sha256"))
    return b"".join(blocks)[:length]


@pytest.mark.parametrize("length", [1, 32, 33, 8160])
@pytest.mark.parametrize("context", [b"", b"test"])
def test_a_derived_key_is_the_documented_one(length: int, context: bytes) -> None:
    kem = Kem()
    _, public = kem.generate()
    ciphertext, shared = kem.encapsulate(public)
    expected = documented_key(kem, bytes(shared), public, ciphertext, context, length)
    assert kem.derive_key(shared, public, ciphertext, context, length) == expected
    assert latkex.derive_key(kem.name, bytes(shared), public, ciphertext, context, length=length) == expected


@pytest.mark.parametrize("length", [0, -1, 8161, 2**40, 2**200])
def test_a_key_of_an_impossible_length_is_refused(length: int) -> None:
    with pytest.raises(latkex.Error, match="1 to 8160"):
        Kem("ML-KEM-768").derive_key(bytes(32), bytes(1184), bytes(1088), b"", length)


def test_derive_key_names_the_input_of_the_wrong_length() -> None:
    kem = Kem("ML-KEM-768")
    with pytest.raises(latkex.Error, match="shared secret has the wrong length"):
        kem.derive_key(bytes(31), bytes(1184), bytes(1088), b"")
    with pytest.raises(latkex.Error, match="public key has the wrong length"):
        kem.derive_key(bytes(32), bytes(1088), bytes(1184), b"")


def test_an_error_about_a_value_is_also_a_value_error() -> None:
    kem, shared, public, ciphertext = Kem("ML-KEM-768"), b"\1" * 32, bytes(1184), bytes(1088)
    for call, cause in [
        (lambda: Kem("rot13"), "unknown scheme"),
        (lambda: kem.encapsulate(b""), "wrong length"),
        (lambda: latkex.PrivateKey.from_pem(b""), "no key"),
        (lambda: latkex.PrivateKey.generate("bcns15"), "one use"),
        (lambda: kem.derive_key(shared[1:], public, ciphertext, b""), "wrong length"),
        (lambda: kem.derive_key(bytes(32), public, ciphertext, b""), "all zeros"),
        (lambda: kem.derive_key(shared, public, ciphertext, b"", 0), "1 to 8160"),
        (lambda: kem.derive_key(shared, public, ciphertext, bytes(17 << 20)), "too long"),
    ]:
        with pytest.raises(ValueError, match=cause) as raised:
            call()
        assert isinstance(raised.value, latkex.Error)


def test_no_standard_defines_a_hybrid_of_frodo_kem() -> None:
    assert [Kem(name).status for name in ["FrodoKEM-640-AES", "x25519_frodo640aes"]] == ["standard", "private"]
