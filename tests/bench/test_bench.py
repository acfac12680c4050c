"""The benchmark must notice a wrong output, and its hand-tuned kernel must be right."""

from pathlib import Path
import subprocess

import numpy as np
import pytest

from race import check
from worker import BUILD, Failure
from workloads import TUNED_COLUMNS, TUNED_ROWS, WORKLOADS, Workload, random_floats


@pytest.mark.parametrize("workload", WORKLOADS, ids=[each.name for each in WORKLOADS])
def test_a_wrong_output_is_refused(workload: Workload) -> None:
    expected = random_floats(0, 100, 100)
    assert check(workload, "a contender", expected.tobytes(), expected.tobytes()) == 1

    for wrong in 0, np.nan:
        output = expected.copy()
        output[:6] = wrong
        with pytest.raises(Failure, match=f"a contender got {workload.name} wrong"):
            check(workload, "a contender", output.tobytes(), expected.tobytes())


def test_tuned_matmul_with_a_part_of_a_group_left_over(tmp_path: Path) -> None:
    size, rows = 256, TUNED_ROWS + 1
    a, b = random_floats(1, rows, size), random_floats(2, size, size)
    for name, matrix in {"a": a, "b": b, "c": np.zeros_like(a)}.items():
        matrix.tofile(tmp_path / name)

    options = (f"--strict --groups {size // TUNED_COLUMNS},2,1 --uniform size={size} "
               f"--uniform rows={rows} --buffer a=a --buffer b=b --buffer c=c --save c=product")
    subprocess.run([BUILD / "gaston", "launch", BUILD / "kernels/matmul_tuned.elf",
                    *options.split()], cwd=tmp_path, check=True)
    product = np.fromfile(tmp_path / "product", np.float32).reshape(a.shape)
    assert np.abs(product - a.astype(float) @ b).max() < 1e-4
