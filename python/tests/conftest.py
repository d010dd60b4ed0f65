from collections.abc import Iterator
from warnings import catch_warnings, filterwarnings

import pytest

import latkex


@pytest.fixture(params=latkex.Kem.all(), ids=str)
def kem(request: pytest.FixtureRequest) -> Iterator[latkex.Kem]:
    """Each scheme of the catalogue."""
    with catch_warnings():
        filterwarnings("ignore", message=".* only for experiments")
        yield request.param


@pytest.fixture(params=[kem for kem in latkex.Kem.all() if kem.is_reusable], ids=str)
def key(request: pytest.FixtureRequest) -> latkex.PrivateKey:
    """A new key of each reusable scheme."""
    return latkex.PrivateKey.generate(request.param)
