"""A short run of each fuzz target, from a fixed seed. `make fuzz` is the long one."""

import subprocess
from pathlib import Path

import pytest

from support import BUILD

NAMES = sorted(path.stem.removeprefix("fuzz_") for path in Path(__file__).parent.glob("fuzz_*.c"))
RUNS = 3000


@pytest.mark.parametrize("name", NAMES)
def test_briefly(name, tmp_path):
    folder = BUILD / "fuzz"
    result = subprocess.run(
        [folder / f"fuzz_{name}", "-seed=1", f"-runs={RUNS}", "-timeout=60",
         f"-artifact_prefix={folder}/{name}-", tmp_path, folder / f"{name}.seeds"],
        capture_output=True, text=True, errors="replace", timeout=240)

    assert result.returncode == 0, result.stderr[-6000:]
    assert f"Done {RUNS} runs" in result.stderr
