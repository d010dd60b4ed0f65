"""Threads, the GIL and fork."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

import latkex
from latkex import Kem, PrivateKey

SLOW = Kem("FrodoKEM-1344-SHAKE")
THREADS = 8


@contextmanager
def waiting_thread(work: Callable[[], object]) -> Iterator[None]:
    """Readies a thread that can do `work` inside the block only if something there releases the GIL."""
    gate = threading.Lock()
    gate.acquire()
    thread = threading.Thread(target=lambda: gate.acquire() and work())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread.start()
    gate.release()
    try:
        yield
    finally:
        thread.join()
        sys.setswitchinterval(interval)


def releases_the_gil(operation: Callable[[], object], attempts: int) -> bool:
    ran = []
    with waiting_thread(lambda: ran.append(True)):
        for _ in range(attempts):
            operation()
            if ran:
                return True
        return False


def test_a_slow_scheme_releases_the_gil() -> None:
    key = PrivateKey.generate(SLOW)
    public, pem = key.public_key(), key.to_pem()
    ciphertext, _ = public.encapsulate()
    secrets = [SLOW.generate()[0] for _ in range(100)]
    operations = [
        SLOW.generate,
        lambda: SLOW.encapsulate(public),
        lambda: secrets.pop().decapsulate(ciphertext),
        lambda: PrivateKey.generate(SLOW),
        lambda: PrivateKey.from_pem(pem),
        lambda: key.decapsulate(ciphertext),
        public.encapsulate,
    ]
    assert [releases_the_gil(operation, 100) for operation in operations] == [True] * len(operations)
    assert releases_the_gil(Kem("SecP384r1MLKEM1024").generate, 10_000)


def test_a_long_message_releases_the_gil() -> None:
    key, text = PrivateKey.generate(), bytes(1 << 20)
    public = key.public_key()
    sealed = public.seal(text)
    assert releases_the_gil(lambda: public.seal(text), 1000)
    assert releases_the_gil(lambda: key.open(sealed), 1000)


def test_a_quick_scheme_keeps_the_gil() -> None:
    assert not releases_the_gil(Kem("ML-KEM-768").generate, 1000)


def test_a_buffer_may_change_during_a_call() -> None:
    key = PrivateKey.generate(SLOW)
    ciphertext, sent = key.public_key().encapsulate()
    for _ in range(10):
        buffer = bytearray(ciphertext)
        with waiting_thread(buffer.reverse):
            assert key.decapsulate(buffer) == sent


@pytest.mark.parametrize("name", ["newhope2016", "eFrodoKEM-976-SHAKE"])
def test_one_of_many_racing_threads_gets_the_secret(name: str) -> None:
    kem = Kem(name)
    start = threading.Barrier(THREADS)

    def race(secret: latkex.Secret, ciphertext: bytes) -> latkex.SharedSecret:
        start.wait()
        return secret.decapsulate(ciphertext)

    with ThreadPoolExecutor(THREADS) as pool:
        for _ in range(20):
            secret, public = kem.generate()
            ciphertext, sent = kem.encapsulate(public)
            runs = [pool.submit(race, secret, ciphertext) for _ in range(THREADS)]
            assert [run.result() for run in runs if run.exception() is None] == [sent]
            assert [type(run.exception()) for run in runs].count(latkex.Error) == THREADS - 1


def test_threads_share_a_key() -> None:
    key = PrivateKey.generate("FrodoKEM-640-AES")
    public = key.public_key()

    def agrees(_: int) -> bool:
        ciphertext, sent = public.encapsulate()
        return key.decapsulate(ciphertext) == sent

    with ThreadPoolExecutor(THREADS) as pool:
        assert all(pool.map(agrees, range(100)))


def in_a_fork(work: Callable[[], object]) -> object:
    """What `work` returns, or the latkex.Error that it raises, in a child process."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def report() -> None:
        try:
            sender.send(work())
        except latkex.Error as error:
            sender.send(error)

    child = context.Process(target=report)
    child.start()
    child.join()
    assert child.exitcode == 0
    return receiver.recv()


def test_a_fork_cannot_use_its_parents_one_use_secret() -> None:
    kem = Kem("newhope2016")
    secret, public = kem.generate()
    ciphertext, sent = kem.encapsulate(public)
    outcome = in_a_fork(lambda: bytes(secret.decapsulate(ciphertext)))
    assert isinstance(outcome, latkex.Error)
    assert "fork" in str(outcome)
    assert secret.decapsulate(ciphertext) == sent


def test_a_fork_keeps_private_keys_and_draws_its_own_randomness() -> None:
    key = PrivateKey.generate()
    ciphertext, sent = key.public_key().encapsulate()
    assert in_a_fork(lambda: bytes(key.decapsulate(ciphertext))) == sent

    def new_public_key() -> bytes:
        return Kem().generate()[1]

    assert len({in_a_fork(new_public_key), in_a_fork(new_public_key), new_public_key()}) == 3


def test_every_scheme_runs_on_about_the_smallest_stack_that_python_allows(kem: Kem) -> None:
    def exchange() -> bool:
        secret, public = kem.generate()
        ciphertext, sent = kem.encapsulate(public)
        return secret.decapsulate(ciphertext) == sent

    usual_size = threading.stack_size((32 if sys.version_info < (3, 14) else 64) * 1024)
    try:
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(exchange).result()
    finally:
        threading.stack_size(usual_size)
