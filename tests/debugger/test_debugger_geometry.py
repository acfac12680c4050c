"""A geometry shader in `gaston debug`. The expected values follow from its text."""

import re
import subprocess

import numpy as np
from pytest import approx

from support import GASTON, ROOT
from support.kernels import succeed

SHADERS = ROOT / "tests/graphics/shaders"
TRIANGLES = 40  # more than a warp has lanes
DRAW = ["frames.geom.elf", "plain.vert.elf", "plain.frag.elf", "--domain", "64x64",
        "--draw", str(3 * TRIANGLES), "--uniform", "hole=0.5",
        "--attribute", "0=corners:rgba32f", "--attribute", "1=values:rgba32f"]


def line_of(text):
    lines = (SHADERS / "frames.geom").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def test_a_geometry_shader(tmp_path):
    for name in "frames.geom", "plain.vert", "plain.frag":
        succeed("cc", SHADERS / name, "-o", f"{name}.elf", folder=tmp_path)
    corners = np.random.default_rng(1).uniform([-1, -1, 0, 1], 1, (TRIANGLES, 3, 4))
    np.float32(corners).tofile(tmp_path / "corners")
    values = np.arange(corners.size).reshape(corners.shape) / 512
    np.float32(values).tofile(tmp_path / "values")

    commands = ["break *1 thread 34", "continue", "print v33.y lane 2",
                "print gl_in[1].gl_Position lane 2", "delete",
                f"until {line_of('i < 3')}", "continue"]
    result = subprocess.run(
        [GASTON, "debug", *DRAW, "--save", "colour=debugged"], input="\n".join(commands),
        cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=120)
    assert result.returncode == 0, result.stdout
    _, stop, value, position, _, core, end = re.split(r"(?m)^\(dpvm\) .*\n", result.stdout)[1:]

    # The second warp has triangles 32 to 39. v33 is the third corner's value.
    assert "in lane 2.\n######## --------" in stop
    assert float(value.split()[2]) == approx(values[34, 2, 1])
    assert [float(each) for each in re.findall(r"= +(\S+)", position)] == approx(corners[34, 1])
    assert "#.#.#.#. --------" in core and "i < 3" in core
    assert end == "The kernel has finished.\n"

    # What a stopped warp had emitted is drawn all the same.
    succeed("launch", *DRAW, "--save", "colour=launched", folder=tmp_path)
    picture = (tmp_path / "debugged").read_bytes()
    assert picture == (tmp_path / "launched").read_bytes() and len(set(picture)) > 100
