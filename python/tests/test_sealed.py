"""Sealed messages."""

import itertools
import mmap

import pytest

import latkex
from latkex import PrivateKey

KEY = PrivateKey.generate()
PUBLIC = KEY.public_key()
KDFS = ["HKDF-SHA256", "HKDF-SHA384", "HKDF-SHA512"]
AEADS = ["AES-128-GCM", "AES-256-GCM", "ChaCha20-Poly1305"]


def test_only_x_wing_and_ml_kem_seal(key: PrivateKey) -> None:
    if not key.kem.name.startswith(("X-Wing", "ML-KEM")):
        with pytest.raises(latkex.UnsupportedError, match="X-Wing"):
            key.public_key().seal(b"text")
        return
    for text in [b"", b"text", bytes(range(256)) * 2000]:
        sealed = key.public_key().seal(text, info=b"mine")
        assert len(sealed) == key.kem.ciphertext_len + len(text) + 16
        assert key.open(sealed, info=b"mine") == text


def test_a_message_opens_only_in_its_own_suite() -> None:
    suites = list(itertools.product(KDFS, AEADS))
    for kdf, aead in suites:
        sealed = PUBLIC.seal(b"text", aad=b"header", kdf=kdf, aead=aead)
        assert KEY.open(sealed, aad=b"header", kdf=KDFS.index(kdf) + 1, aead=aead.lower()) == b"text"
        for other_kdf, other_aead in set(suites) - {(kdf, aead)}:
            with pytest.raises(latkex.InvalidMessageError):
                KEY.open(sealed, aad=b"header", kdf=other_kdf, aead=other_aead)
    assert KEY.open(PUBLIC.seal(b"text"), b"", aad=b"", kdf="HKDF-SHA256", aead="ChaCha20-Poly1305") == b"text"


def test_anything_that_differs_is_refused() -> None:
    sealed = PUBLIC.seal(b"text", info=b"mine")
    attempts = [(KEY, sealed, b"theirs"), (KEY, sealed[:-1], b"mine"), (KEY, b"", b"mine")]
    attempts += [(PrivateKey.generate(name), sealed, b"mine") for name in ["X-Wing", "ML-KEM-768", "ML-KEM-1024"]]
    attempts += [(KEY, sealed[:i] + bytes([sealed[i] ^ 0x80]) + sealed[i + 1 :], b"mine") for i in range(len(sealed))]
    for key, message, info in attempts:
        with pytest.raises(latkex.InvalidMessageError):
            key.open(message, info=info)


def test_any_buffer_will_do_and_no_str() -> None:
    sealed = PUBLIC.seal(memoryview(b"t-e-x-t")[::2], info=bytearray(b"mine"), aad=memoryview(b"header"))
    assert KEY.open(bytearray(sealed), info=b"mine", aad=b"header") == b"text"
    for call in [lambda: PUBLIC.seal("text"), lambda: PUBLIC.seal(b"", info="mine"), lambda: KEY.open(sealed, kdf=1.0)]:
        with pytest.raises(TypeError):
            call()


def test_what_is_beyond_the_limit_is_refused() -> None:
    with mmap.mmap(-1, (1 << 30) + 2000, flags=mmap.MAP_PRIVATE) as huge:
        for call in [
            PUBLIC.seal,
            KEY.open,
            lambda data: PUBLIC.seal(b"", data),
            lambda data: PUBLIC.seal(b"", aad=data),
        ]:
            with pytest.raises(latkex.InvalidValueError, match="limit of 10737"):
                call(huge)


def test_an_unknown_algorithm_is_answered_with_the_known_ones() -> None:
    with pytest.raises(latkex.UnsupportedError, match="HKDF-SHA384"):
        PUBLIC.seal(b"", kdf="SHAKE128")
    with pytest.raises(latkex.UnsupportedError, match="AES-256-GCM"):
        PUBLIC.seal(b"", aead=-1)
