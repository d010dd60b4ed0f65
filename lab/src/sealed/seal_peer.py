"""Seals and opens with the package that its argument names. peer.rs describes the requests."""

import statistics
import sys
from collections.abc import Callable
from hashlib import shake_256
from pathlib import Path
from time import perf_counter_ns
from typing import NamedTuple

from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric import mlkem, x25519

import latkex

TURN_NS = 3_000_000

Call = Callable[[], bytes]


class Job(NamedTuple):
    action: str
    scheme: str
    kdf: int
    aead: int
    info: bytes
    aad: bytes
    key: bytes
    input: bytes


def with_latkex(job: Job) -> Call:
    action, scheme, kdf, aead, info, aad, key, data = job
    method = (
        latkex.PublicKey.from_bytes(scheme, key).seal
        if action == "seal"
        else latkex.PrivateKey.from_seed(scheme, key).open
    )
    # The benchmark times the usual call, which leaves these to their defaults.
    if (aad, kdf, aead) == (b"", 1, 3):
        return lambda: method(data, info)
    return lambda: method(data, info, aad=aad, kdf=kdf, aead=aead)


def x_wing_public_key(raw: bytes) -> hpke.MLKEM768X25519PublicKey:
    return hpke.MLKEM768X25519PublicKey(
        mlkem.MLKEM768PublicKey.from_public_bytes(raw[:-32]), x25519.X25519PublicKey.from_public_bytes(raw[-32:])
    )


def x_wing_private_key(seed: bytes) -> hpke.MLKEM768X25519PrivateKey:
    """cryptography takes the two halves, and not the seed that they come from."""
    halves = shake_256(seed).digest(96)
    return hpke.MLKEM768X25519PrivateKey(
        mlkem.MLKEM768PrivateKey.from_seed_bytes(halves[:64]), x25519.X25519PrivateKey.from_private_bytes(halves[64:])
    )


def with_cryptography(job: Job) -> Call:
    action, scheme, kdf, aead, info, aad, key, data = job
    if aad:
        sys.exit("cryptography takes no aad")
    kems = {"X-Wing": hpke.KEM.MLKEM768_X25519, "ML-KEM-768": hpke.KEM.MLKEM768, "ML-KEM-1024": hpke.KEM.MLKEM1024}
    kdfs = {1: hpke.KDF.HKDF_SHA256, 2: hpke.KDF.HKDF_SHA384, 3: hpke.KDF.HKDF_SHA512}
    aeads = {1: hpke.AEAD.AES_128_GCM, 2: hpke.AEAD.AES_256_GCM, 3: hpke.AEAD.CHACHA20_POLY1305}
    suite = hpke.Suite(kems[scheme], kdfs[kdf], aeads[aead])
    if action == "seal":
        public_class = mlkem.MLKEM768PublicKey if scheme == "ML-KEM-768" else mlkem.MLKEM1024PublicKey
        public = x_wing_public_key(key) if scheme == "X-Wing" else public_class.from_public_bytes(key)
        return lambda: suite.encrypt(data, public, info)
    private_class = mlkem.MLKEM768PrivateKey if scheme == "ML-KEM-768" else mlkem.MLKEM1024PrivateKey
    private = x_wing_private_key(key) if scheme == "X-Wing" else private_class.from_seed_bytes(key)
    return lambda: suite.decrypt(data, private, info)


def median_ns(call: Call) -> int:
    times: list[int] = []
    end = perf_counter_ns() + TURN_NS
    while (start := perf_counter_ns()) < end or not times:
        call()
        times.append(perf_counter_ns() - start)
    return statistics.median_high(times)


def main(package: str) -> None:
    prepare = {"latkex": with_latkex, "cryptography": with_cryptography}[package]
    for request in sys.stdin:
        if request != "time\n":
            action, scheme, kdf, aead, info, aad = request.rstrip("\n").split(",")
            key, data = Path("key").read_bytes(), Path("input").read_bytes()
            call = prepare(Job(action, scheme, int(kdf), int(aead), info.encode(), aad.encode(), key, data))
            Path("output").write_bytes(call())
            print("done", flush=True)
        else:
            print(median_ns(call), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
