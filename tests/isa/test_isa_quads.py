"""Derivatives and mipmaps, and the opcodes and special registers that only draws have."""

import numpy as np
import pytest
from isa_rows import covers

from support.kernels import draw

SIDES = [(12, 8), (6, 4), (3, 2), (1, 1)]


@covers("ddx.f", "ddy.f")
def test_derivatives(gpu):
    source = "mul.i r1.x, %lane, %lane \n cvt.f.u r0.x, r1.x \n cmp.ne.i p0, %lane, 5 \n (p0) "
    for opcode, step in ("ddx.f", 1), ("ddy.f", 2):
        found = np.uint32(gpu.each_thread(f"{source} {opcode} r0.x, r0.x")).view(np.float32)
        expected = [(lane | step) ** 2 - (lane & ~step) ** 2 for lane in range(32)]
        expected[5], expected[5 ^ step] = 25, 0
        assert found.tolist() == expected


def read_mipmap(gpu, opcode, operands, options, dtype=np.float32):
    """Runs an opcode on rows of (x, y, b). Returns the levels, and the channels that it read."""
    random = np.random.default_rng(1)
    levels = [random.integers(0, 256, (height, width, 4), np.uint8) for width, height in SIDES]
    rows = np.zeros((len(operands), 4), dtype)
    rows[:, :3] = operands
    words, = gpu.run(
        f"shl r1.x, %id.x, 4 \n load4 r0, buf0[r1.x] \n {opcode} r0, in0[r0.x, r0.y], r0.z \n"
        "store4 buf0[r1.x], r0", "--groups", len(rows) // 32, save=["buf0"], buf0=rows,
        in0=(np.concatenate([level.ravel() for level in levels]), f"12x8:levels=4{options}"))
    return [level / 255 for level in levels], words.view(np.float32).reshape(-1, 4)


def bilinear(level, u, v):
    height, width, _ = level.shape
    x, y = u * width - 0.5, v * height - 0.5
    return sum(level[int(j) % height, int(i) % width] * (1 - abs(x - i)) * (1 - abs(y - j))
               for i in (x // 1, x // 1 + 1) for j in (y // 1, y // 1 + 1))


def trilinear(levels, u, v, lod):
    lod = np.clip(lod, 0, len(levels) - 1)
    return sum(bilinear(level, u, v) * max(0, 1 - abs(lod - i)) for i, level in enumerate(levels))


@covers("fetch.lod")
@pytest.mark.parametrize("tiling", ["", ":tiled"])
def test_fetching_from_a_level(gpu, tiling):
    operands = np.random.default_rng(2).integers(0, [7, 5, 5], (128, 3))
    levels, found = read_mipmap(gpu, "fetch.lod", operands, tiling, np.uint32)
    expected = [levels[b][y, x] if b < 4 and x < SIDES[b][0] and y < SIDES[b][1] else np.zeros(4)
                for x, y, b in operands]
    assert np.array_equal(found, np.float32(expected))


@covers("sample.lod")
@pytest.mark.parametrize("options, level_of", [
    (":trilinear", float), (":trilinear:tiled", float),
    (":mipmap", lambda lod: np.ceil(lod - 0.5)), ("", lambda _: 0)])
def test_sampling_at_a_level(gpu, options, level_of):
    operands = np.random.default_rng(3).integers([-128, -128, -4], [128, 128, 20], (128, 3))
    operands = operands / [64, 64, 4]
    levels, found = read_mipmap(gpu, "sample.lod", operands, f":bilinear:repeat{options}")
    expected = [trilinear(levels, u, v, level_of(lod)) for u, v, lod in operands]
    assert np.allclose(found, expected, atol=1e-6)


@covers("sample.bias")
def test_the_level_follows_the_quad(gpu):
    operands = np.float32(np.random.default_rng(4).uniform([0, 0, -1], [0.5, 0.5, 1], (128, 3)))
    levels, found = read_mipmap(gpu, "sample.bias", operands, ":bilinear:repeat:trilinear")
    quads = operands[:, :2].reshape(-1, 4, 2) * SIDES[0]
    steps = np.linalg.norm(quads[:, 1:3] - quads[:, :1], axis=2).max(axis=1).repeat(4)
    expected = [trilinear(levels, u, v, np.log2(step) + bias)
                for (u, v, bias), step in zip(operands, steps)]
    assert np.allclose(found, expected, atol=1e-5)


@covers("sample")
def test_filtering_leaves_every_byte_exact(gpu):
    data = np.arange(256, dtype=np.uint8)
    words, = gpu.run("cvt.f.u r0.x, %id.x \n mad.f r0.x, r0.x, 0.015625, 0.0078125 \n"
                     "sample o0, in0[r0.x, null]", "--domain", "64x1", save=["o0"],
                     in0=(data, "64x1:bilinear"), o0=(None, "64x1:rgba32f"))
    assert np.array_equal(words.view(np.float32), data / np.float32(255))


# Puts a triangle over pixel (r0.x, r0.y) of 8x2 and no other, with the turn that r0.z gives it.
PIXEL = """
.macro corner dx, dy
    mad.f r1.x, r0.z, dx, r0.x
    mad.f o0.x, r1.x, 0.25, -0.875
    add.f o0.y, r0.y, dy - 0.5
    mov o0.w, 1.0
    emit
.endmacro
.macro pixel
    corner -0.5, -0.5
    corner 0.0, 0.5
    corner 0.5, -0.5
    cut
.endmacro
"""


@covers("emit", "cut", "%vertex", "%instance", "%primitive", "%front")
def test_a_geometry_program(gpu):
    """Each of two instances has two triangles. Each of those draws a front face and, if it is
    the second, a back face. A third would be more vertices than the program declares."""
    vertex = ".stage vertex \n mad.i o2.y, %instance, 10, %vertex"
    geometry = f""".stage geometry \n .emits 8 \n {PIXEL}
        mul.i r2.x, %primitive, 4
        cvt.f.u r0.x, r2.x
        cvt.f.u r0.y, %instance
        mov r0.z, 1.0
        mov o1.x, v2.y
        mov o1.y, v34.y
        pixel
        cmp.eq.i p0, %primitive, 1
        (p0) if
            mov r0.z, -1.0
            .repeat 2
                add.f r0.x, r0.x, 1
                pixel
            .endrepeat
        endif"""
    fragment = """.stage fragment \n .flat v1 \n .output o at o0 format rgba32ui
        mov o.x, v1.x \n mov o.y, v1.y \n mov o.z, %primitive \n mov o.w, %front"""
    gpu.sources += [vertex, geometry, fragment]
    found, _ = draw(gpu.folder, [vertex, geometry, fragment], "--engine", gpu.engine,
                    "--domain", "8x2", "--draw", "6,2")

    expected = np.zeros((2, 8, 4), np.uint32)
    expected[:, [0, 4, 5]] = [[0, 2, 0, 1], [3, 5, 1, 1], [3, 5, 1, 0]]
    expected[1, [0, 4, 5], :2] += 10
    assert found.view(np.uint32).tolist() == expected.ravel().tolist()
