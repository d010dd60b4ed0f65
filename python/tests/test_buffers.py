"""Arguments: any bytes-like object is taken, and nothing else."""

import array
import ctypes
import mmap
import tracemalloc
from collections.abc import Callable

import pytest

import latkex
from latkex import Kem, PrivateKey, PublicKey

KEM = Kem("ML-KEM-768")
KEY = PrivateKey.generate(KEM)
PUBLIC = bytes(KEY.public_key())
CIPHERTEXT, SHARED = KEM.encapsulate(PUBLIC)


class Lying(bytes):
    def __len__(self) -> int:
        return 1

    def __bytes__(self) -> bytes:
        return b""


def every_other_byte(data: bytes) -> memoryview:
    spread = bytearray(2 * len(data))
    spread[::2] = data
    return memoryview(spread)[::2]


def mapped(data: bytes) -> mmap.mmap:
    memory = mmap.mmap(-1, len(data))
    memory.write(data)
    return memory


SHAPES = {
    "bytearray": bytearray,
    "view": memoryview,
    "slice": lambda data: memoryview(b"before" + data + b"after")[6:-5],
    "strided": every_other_byte,
    "reversed": lambda data: memoryview(data[::-1])[::-1],
    "matrix": lambda data: memoryview(data).cast("B", (4, len(data) // 4)),
    "words": lambda data: array.array("I", data),
    "ctypes": lambda data: ctypes.create_string_buffer(data, len(data)),
    "mmap": mapped,
    "subclass": Lying,
}

# Each call has one argument that takes bytes.
CALLS = {
    "Kem.encapsulate": KEM.encapsulate,
    "Secret.decapsulate": lambda data: KEM.generate()[0].decapsulate(data),
    "PrivateKey.decapsulate": KEY.decapsulate,
    "PrivateKey.from_pem": PrivateKey.from_pem,
    "PrivateKey.from_der": PrivateKey.from_der,
    "PrivateKey.from_file_contents": PrivateKey.from_file_contents,
    "PrivateKey.from_seed": lambda data: PrivateKey.from_seed(KEM, data),
    "PrivateKey.from_bytes": lambda data: PrivateKey.from_bytes(KEM, data),
    "PublicKey.from_pem": PublicKey.from_pem,
    "PublicKey.from_der": PublicKey.from_der,
    "PublicKey.from_file_contents": PublicKey.from_file_contents,
    "PublicKey.from_bytes": lambda data: PublicKey.from_bytes(KEM, data),
    "derive_key shared_secret": lambda data: KEM.derive_key(data, PUBLIC, CIPHERTEXT, b""),
    "derive_key public_key": lambda data: KEM.derive_key(SHARED, data, CIPHERTEXT, b""),
    "derive_key ciphertext": lambda data: KEM.derive_key(SHARED, PUBLIC, data, b""),
    "derive_key context": lambda data: KEM.derive_key(SHARED, PUBLIC, CIPHERTEXT, data),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_any_bytes_like_object_gives_the_same_result(shape: Callable[[bytes], object]) -> None:
    assert KEY.decapsulate(shape(CIPHERTEXT)) == SHARED == shape(bytes(SHARED))
    assert PublicKey.from_bytes(KEM, shape(PUBLIC)) == KEY.public_key()
    assert PrivateKey.from_seed(KEM, shape(KEY.to_seed())).public_key() == KEY.public_key()

    secret, public = KEM.generate()
    ciphertext, sent = KEM.encapsulate(shape(public))
    assert secret.decapsulate(shape(ciphertext)) == sent

    inputs = [bytes(sent), public, ciphertext, b"a context here, "]
    assert KEM.derive_key(*map(shape, inputs)) == KEM.derive_key(*inputs)


def test_a_buffer_is_left_alone_and_not_kept() -> None:
    stored = bytearray(KEY.to_pem())
    key = PrivateKey.from_pem(stored)
    assert stored == KEY.to_pem()
    stored.clear()  # This raises BufferError if a view is left.
    assert key.decapsulate(CIPHERTEXT) == SHARED


@pytest.mark.parametrize("wrong", [None, 1088, [0] * 32, KEY], ids=lambda wrong: type(wrong).__name__)
@pytest.mark.parametrize("name", CALLS)
def test_another_type_is_a_type_error(name: str, wrong: object) -> None:
    with pytest.raises(TypeError, match=f"must be a bytes-like object, not {type(wrong).__name__}"):
        CALLS[name](wrong)


@pytest.mark.parametrize("name", [name for name in CALLS if not name.endswith("from_pem")])
def test_only_pem_may_be_a_str(name: str) -> None:
    with pytest.raises(TypeError, match="not str"):
        CALLS[name]("00" * 16)


def test_a_name_must_be_a_str() -> None:
    with pytest.raises(TypeError, match="not bytes"):
        Kem(b"ML-KEM-768")


@pytest.mark.parametrize("name", CALLS)
def test_a_huge_buffer_is_refused_without_being_copied(name: str) -> None:
    with mmap.mmap(-1, 1 << 28) as huge:
        tracemalloc.start()
        try:
            with pytest.raises(latkex.Error, match=r"wrong length|too long"):
                CALLS[name](huge)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 1 << 20
