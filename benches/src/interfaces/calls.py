"""Calls of the Python package, and exchanges of others, for `cargo xtask bench interfaces`. See mod.rs."""

import statistics
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import perf_counter_ns

import latkex

TURN_NS = 3_000_000

Call = Callable[[], object]
# An exchange returns both shared secrets.
Exchange = Callable[[], tuple[object, object]]


def with_latkex(kem: latkex.Kem) -> Exchange:
    def exchange() -> tuple[object, object]:
        secret, public = kem.generate()
        ciphertext, sent = kem.encapsulate(public)
        return sent, secret.decapsulate(ciphertext)

    return exchange


def with_cryptography() -> Exchange:
    mlkem = import_module("cryptography.hazmat.primitives.asymmetric.mlkem")

    def exchange() -> tuple[object, object]:
        secret = mlkem.MLKEM768PrivateKey.generate()
        public = secret.public_key().public_bytes_raw()
        sent, ciphertext = mlkem.MLKEM768PublicKey.from_public_bytes(public).encapsulate()
        return sent, secret.decapsulate(ciphertext)

    return exchange


def with_pqcrypto() -> Exchange:
    kem = import_module("pqcrypto.kem.ml_kem_768")

    def exchange() -> tuple[object, object]:
        public, secret = kem.keygen()
        ciphertext, sent = kem.encaps(public)
        return sent, kem.decaps(secret, ciphertext)

    return exchange


def with_kyber_py() -> Exchange:
    kem = import_module("kyber_py.ml_kem").ML_KEM_768

    def exchange() -> tuple[object, object]:
        public, secret = kem.keygen()
        sent, ciphertext = kem.encaps(public)
        return sent, kem.decaps(secret, ciphertext)

    return exchange


# Each of these does ML-KEM-768.
OTHER_PACKAGES = {"cryptography": with_cryptography, "pqcrypto": with_pqcrypto, "kyber-py": with_kyber_py}


def checked(exchange: Exchange) -> Call:
    sent, received = exchange()
    if sent != received:
        sys.exit("the secrets differ")
    return exchange


def prepare(name: str, kem: latkex.Kem, data: bytes) -> Call:
    if name in OTHER_PACKAGES:
        return checked(OTHER_PACKAGES[name]())
    if name == "exchange":
        return checked(with_latkex(kem))
    if name == "encapsulate":
        return latkex.PublicKey.from_bytes(kem, data).encapsulate
    if name == "derive":
        _, public = kem.generate()
        ciphertext, shared = kem.encapsulate(public)
        return lambda: kem.derive_key(shared, public, ciphertext, b"latkex benchmark", len(data))
    return {
        "secret seed": lambda: latkex.PrivateKey.from_seed(kem, data),
        "secret raw": lambda: latkex.PrivateKey.from_bytes(kem, data),
        "secret file": lambda: latkex.PrivateKey.from_file_contents(data),
        "public raw": lambda: latkex.PublicKey.from_bytes(kem, data),
        "public file": lambda: latkex.PublicKey.from_file_contents(data),
    }[name]


def median_ns(call: Call) -> int:
    times: list[int] = []
    end = perf_counter_ns() + TURN_NS
    while (start := perf_counter_ns()) < end or not times:
        call()
        times.append(perf_counter_ns() - start)
    return statistics.median_low(times)


def main() -> None:
    for line in sys.stdin:
        if line != "time\n":
            name, scheme = line.strip().split(",")
            call = prepare(name, latkex.Kem(scheme), Path("input").read_bytes())
            print("done", flush=True)
        else:
            print(median_ns(call), flush=True)


if __name__ == "__main__":
    main()
