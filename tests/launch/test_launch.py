"""`gaston launch` as a user runs it, and the saxpy example on the host."""

import re
import subprocess

import numpy as np
import pytest
from PIL import Image

from support import BUILD, GASTON

SAXPY = BUILD / "kernels" / "saxpy.elf"

COPY = """
.input source at in0
.output result at o0
    mov r0.x, %id.x
    mov r0.y, %id.y
    fetch result, source[r0.x, r0.y]
"""

SAMPLE = """
.input source at in0
.output result at o0 format r32f
.uniform vec2 where at c0.x
    mov r0.x, where.x
    mov r0.y, where.y
    sample result, source[r0.x, r0.y]
"""


@pytest.fixture
def launch(tmp_path):
    """Runs a kernel file, or assembly text, in a folder of the test's own."""

    def run(kernel, line, status=0):
        if isinstance(kernel, str):
            (tmp_path / "k.s").write_text(kernel)
            subprocess.run([GASTON, "as", "k.s", "-o", "k.elf"], cwd=tmp_path, check=True)
            kernel = "k.elf"
        result = subprocess.run([GASTON, "launch", kernel, *line.split()], cwd=tmp_path,
                                capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run


@pytest.fixture
def photo(tmp_path):
    pixels = np.random.default_rng(1).integers(0, 256, (11, 37, 4), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "in.png")
    return pixels


def test_the_example_program():
    result = subprocess.run([BUILD / "tests" / "saxpy", SAXPY], capture_output=True, text=True,
                            check=True, timeout=120)
    assert result.stdout.startswith("y = 1 3 5 ... 8191, by the DPVM on the host")


def test_saxpy_repeats_from_the_same_data_and_writes_only_what_is_saved(launch, tmp_path):
    x = np.arange(1000, dtype=np.float32)
    x.tofile(tmp_path / "x.bin")
    (7 - x).tofile(tmp_path / "y.bin")

    out = launch(SAXPY, "--groups 4 --buffer 0=x.bin --buffer y=y.bin --uniform a=2.5 --strict "
                 "--save 1=out.bin --repeat 3 --threads 2 --engine interp --counters")

    assert np.array_equal(np.fromfile(tmp_path / "out.bin", np.float32), 1.5 * x + 7)
    assert np.array_equal(np.fromfile(tmp_path / "y.bin", np.float32), 7 - x)
    assert {path.name for path in tmp_path.iterdir()} == {"x.bin", "y.bin", "out.bin"}
    assert "(interpreter, 2 threads)" in out
    assert re.search(r"bytes written +4000\n", out)
    assert re.fullmatch(r"median_ms=[\d.]+ min_ms=[\d.]+", out.splitlines()[-1])


def test_a_size_gives_zeroes_and_push_constants_arrive(launch, tmp_path):
    (tmp_path / "push.bin").write_bytes(b"abcdefgh")
    launch(".push 16, 8\n store buf0[4], c1.y", "--groups 1,1,1 --buffer 0=1K --push push.bin "
           "--save 0=out.bin")
    assert (tmp_path / "out.bin").read_bytes() == bytes(4) + b"efgh" + bytes(1016)


def test_uniforms_land_in_a_block_that_a_file_gave(launch, tmp_path):
    (tmp_path / "block.bin").write_bytes(b"abcdefgh")
    launch(".buffer block at buf0 uniforms\n.uniform uint n at block[4]\n nop",
           "--groups 1 --buffer block=block.bin --uniform n=0x41414141 --save block=out.bin")
    assert (tmp_path / "out.bin").read_bytes() == b"abcdAAAA"


@pytest.mark.parametrize("source, result", [
    ("", ""), (":rgba32f", ":bgra8"), (":RGBA16F:tiled", ":rgba16:tiled"), (":rgba8ui", ":rgba32i"),
])
def test_a_picture_survives_every_kind_of_format(launch, tmp_path, photo, source, result):
    launch(COPY, f"--domain 37x11 --image source=in.png{source} --image result=37x11{result} "
           "--save result=out.PNG --strict")
    assert np.array_equal(np.array(Image.open(tmp_path / "out.PNG").convert("RGBA")), photo)


@pytest.mark.parametrize("alpha, is_invisible", [("1", True), ("1.0", False)])
def test_an_invisible_picture_is_pointed_out(launch, tmp_path, alpha, is_invisible):
    launch(f"mov o0.x, 1.0\nmov o0.w, {alpha}", "--domain 3x2")
    result = subprocess.run([GASTON, "launch", "k.elf", "--domain=3x2", "--save=o0=out.png"],
                            cwd=tmp_path, capture_output=True, text=True, timeout=120, check=True)
    assert ("out.png is wholly transparent" in result.stderr) == is_invisible


def test_raw_files_are_in_row_order_whatever_the_tiling(launch, tmp_path):
    values = np.arange(37 * 11, dtype=np.float32)
    values.tofile(tmp_path / "in.bin")
    launch(COPY, "--domain 37x11 --image source=in.bin:37x11:r32f:tiled "
           "--image result=37x11:r32f --save result=out.bin")
    assert np.array_equal(np.fromfile(tmp_path / "out.bin", np.float32), values)


@pytest.mark.parametrize("sampling, x, expected", [
    ("", 0.375, 10), (":bilinear", 0.375, 12.5), ("", 1.25, 20), (":repeat", 1.25, 10),
])
def test_sampling(launch, tmp_path, sampling, x, expected):
    np.float32([10, 20]).tofile(tmp_path / "in.bin")
    launch(SAMPLE, f"--domain 1x1 --image source=in.bin:2x1:r32f{sampling} "
           f"--uniform where={x},0.5 --save result=out.bin")
    assert np.fromfile(tmp_path / "out.bin", np.float32).tolist() == [expected]


BOTH = "--groups 1 --buffer x=16 --buffer y=16 "


@pytest.mark.parametrize("kernel, line, status, words", [
    (SAXPY, "", 2, "--groups X,Y,Z or --domain WxH"),
    (SAXPY, "--groups 1 --domain 1x1", 2, "only one"),
    (SAXPY, "--groups 1,70000", 2, "65535"),
    (SAXPY, "--groups 1,1,1,1", 2, "at most three"),
    (SAXPY, "--domain 8", 2, "WxH"),
    (SAXPY, "--groups 1 --buffer x", 2, "NAME=VALUE"),
    (SAXPY, BOTH + "--engine warp", 2, "--engine warp"),
    (SAXPY, BOTH + "--frobnicate", 2, "--help"),
    (SAXPY, "--groups 1 --buffer x=16", 1, "--buffer y=FILE"),
    (SAXPY, BOTH + "--buffer z=16", 1, "x (buf0, binding 0), y (buf1, binding 1)"),
    (SAXPY, BOTH + "--buffer 0=16", 1, "x is given twice"),
    (SAXPY, "--groups 1 --buffer x=missing.bin", 1, "missing.bin: No such file"),
    (SAXPY, "--groups 1 --buffer x=3G", 1, "at most 2 GiB"),
    (SAXPY, "--groups 1 --buffer x=64", 1, "both a size and a file"),
    (SAXPY, BOTH + "--uniform b=1", 1, "its uniforms are: a"),
    (SAXPY, BOTH + "--uniform a=one", 1, "'one' is not a float"),
    (SAXPY, BOTH + "--push keep.bin", 1, "no push constants"),
    (SAXPY, BOTH + "--save y=keep.bin --save x=no/folder", 1, "cannot write no/folder"),
    (SAXPY, BOTH + "--save y=keep.bin --save x=./keep.bin", 1, "named twice"),
    (SAXPY, BOTH + "--save y=y.png", 1, "only an image"),
    (SAXPY, "--groups 1 --buffer x=4 --buffer y=16 --strict --save y=keep.bin", 1,
     "buffer 0 was accessed out of bounds"),
    (GASTON.with_name("missing.elf"), "--groups 1", 1, "No such file"),
    (SAXPY.parents[2] / "LICENSE", "--groups 1", 1, "ELF"),
    (COPY, "--groups 1 --image source=1x1", 1, "needs --domain"),
    (COPY, "--domain 1x1 --image 0=1x1", 1, "'0' is ambiguous"),
    (COPY, "--domain 1x1 --image source=1x1:rgb", 1, "'rgb' is not a size, a format"),
    (COPY, "--domain 1x1 --image source=keep.bin", 1, "as a PNG file"),
    (COPY, "--domain 1x1 --image source=keep.bin:2x2", 1, "4 bytes, but 2x2 of rgba8 is 16"),
    (COPY, "--domain 1x1 --image source=65536x65536", 1, "2 GiB"),
    (COPY, "--domain 1x1 --image source=1x1 --save result=k.elf", 1, "the kernel itself"),
    ("loop\n store buf0[0], 1\n endloop", "--groups 1 --buffer 0=4 --timeout 0.2 --save 0=keep.bin",
     1, "still running"),
    (".group 64\n cmp.lt.u p0, %id.x, 5\n (p0) if\n barrier\n endif\n barrier", "--groups 1", 1,
     "k.s:4: "),
], ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_a_mistake_is_named_and_no_file_changes(launch, tmp_path, kernel, line, status, words):
    (tmp_path / "keep.bin").write_text("mine")
    (tmp_path / "64").touch()

    assert words in launch(kernel, line, status)
    assert (tmp_path / "keep.bin").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} <= {"keep.bin", "64", "k.s", "k.elf"}
