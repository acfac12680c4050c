"""Runs each cmocka program of this folder. They are built with ASan and UBSan."""

import subprocess
from pathlib import Path

import pytest

from support import BUILD, ROOT

NAMES = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(name):
    program = BUILD / "tests" / "unit" / name
    result = subprocess.run([program], cwd=ROOT, capture_output=True, text=True, timeout=240)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[       OK ]" in result.stdout, "the program ran no test"
