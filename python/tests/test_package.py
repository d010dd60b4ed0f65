"""What was installed, and what the manual says of it."""

import doctest
import importlib.metadata
import re
import stat
from pathlib import Path

import pytest

import latkex

REPOSITORY = Path(__file__).resolve().parents[2]


def test_the_version_is_the_librarys() -> None:
    manifest = (REPOSITORY / "Cargo.toml").read_text(encoding="utf-8")
    assert f'\nversion = "{latkex.__version__}"\n' in manifest
    assert importlib.metadata.version("latkex") == latkex.__version__


def test_the_installed_package_has_its_stubs_and_licences() -> None:
    assert REPOSITORY / "python" not in Path(latkex.__file__).parents
    names = {file.name for file in importlib.metadata.files("latkex")}
    assert names >= {"py.typed", "_latkex.pyi", "_latkex.abi3.so", "LICENSE-APACHE", "LICENSE-MIT"}


def test_the_docstrings_example_runs() -> None:
    results = doctest.testmod(latkex)
    assert results.attempted > 0
    assert results.failed == 0


def test_the_manuals_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    page = (REPOSITORY / "docs/guides/programs.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert stat.S_IMODE((tmp_path / "key.pem").stat().st_mode) == 0o600
