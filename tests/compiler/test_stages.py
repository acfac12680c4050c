"""How `gaston cc` tells the stages apart, and what it refuses in them.

tests/graphics/ compares what they draw with lavapipe.
"""

import re

import numpy as np
import pytest
from PIL import Image

from support import ROOT
from support.kernels import gaston, succeed

COVER = """void main() {
    gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
}"""
TRIANGLES = "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;"
COLOUR = "layout(location = 0) out vec4 colour;"


def cc(folder, name, text, *options):
    (folder / name).write_text("#version 450\n" + text)
    return gaston("cc", name, "-o", name + ".elf", *options, folder=folder)


@pytest.mark.parametrize("name, options", [
    ("a.vert", []), ("A.VERT", []), ("a.vert.glsl", []), ("a.frag", ["--stage", "Vertex"])])
def test_the_stage_comes_from_the_name_or_the_option(tmp_path, name, options):
    assert cc(tmp_path, name, COVER, *options).returncode == 0
    assert ".stage vertex" in succeed("dis", name + ".elf", folder=tmp_path)


def test_a_toy_is_compute_whatever_its_name(tmp_path):
    (tmp_path / "a.frag").write_text("void mainImage(out vec4 c, vec2 p) { c = p.xyxy; }")
    succeed("cc", "--toy", "a.frag", "-o", "k.elf", folder=tmp_path)
    assert ".stage" not in succeed("dis", "k.elf", folder=tmp_path)


def test_outputs_go_by_name_and_a_vec3_is_opaque(tmp_path):
    cc(tmp_path, "a.vert", COVER)
    cc(tmp_path, "a.frag", """
        layout(location = 0) out vec3 plain;
        layout(location = 1) out vec4 layers[2];
        void main() { plain = vec3(0.2); layers[int(gl_FragCoord.x)] = vec4(0.4); }""")
    succeed("launch", "a.vert.elf", "a.frag.elf", "--domain", "2x1", "--draw", 3, "--strict",
            "--save", "plain=plain", "--save", "layers[1]=layer", folder=tmp_path)

    assert np.fromfile(tmp_path / "plain", np.uint8).tolist() == [51, 51, 51, 255] * 2
    assert np.fromfile(tmp_path / "layer", np.uint8).tolist() == [0] * 4 + [102] * 4


def test_the_manuals_triangle(tmp_path):
    page = (ROOT / "docs/glsl.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"```glsl\n(#version 450\n// (\S+)\n.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text)
    for line in re.findall(r"^gaston (.*triangle.*)", page, re.MULTILINE):
        succeed(*line.split(), folder=tmp_path)

    picture = Image.open(tmp_path / "triangle.png").convert("RGBA")
    assert picture.getpixel((320, 304)) == pytest.approx((85, 85, 85, 255), abs=1)  # its centroid
    assert picture.getpixel((320, 50))[0] > 250 and picture.getpixel((320, 40)) == (0, 0, 0, 0)


@pytest.mark.parametrize("name, text, message", [
    ("a.vert", "out float x; void main() { x = 1; }", "requires location"),
    ("a.vert", "layout(location = 14) out mat2 m; void main() { m = mat2(1); }",
     "'m' needs location 15, and the last one here is 14"),
    ("a.vert", "layout(location = 16) in vec4 p; void main() { gl_Position = p; }",
     "the last one here is 15"),
    ("a.frag", "layout(location = 4) out vec4 c; void main() { c = vec4(1); }",
     "the last one here is 3"),
    ("a.vert", "void main() { gl_ClipDistance[0] = 1; }", "a.vert:2: error: this use of the "
     "built-in ClipDistance is not supported"),
    ("a.frag", COLOUR + "void main() { colour = gl_PointCoord.xyxy; }", "built-in PointCoord"),
    ("a.frag", "layout(location = 0, index = 1) out vec4 c; void main() { c = vec4(1); }",
     "blending with two sources"),
    ("a.frag", "buffer B { int n; };\nvoid main() { n = 1; }",
     "a.frag:3: error: the GPU cannot run this shader"),
    ("a.geom", TRIANGLES.replace("(triangles)", "(points)") + "void main() {}", "InputPoints"),
    ("a.geom", TRIANGLES.replace("triangle_", "line_") + "void main() {}", "OutputLineStrip"),
    ("a.geom", TRIANGLES + "layout(invocations = 2) in; void main() {}", "one invocation"),
    ("a.geom", TRIANGLES + "void main() { gl_Layer = 1; EmitVertex(); }", "built-in Layer"),
    ("a.glsl", COVER, "is not a GLSL compute shader that glslang accepts; --stage"),
])
def test_a_refusal_names_its_cause(tmp_path, name, text, message):
    result = cc(tmp_path, name, text)
    assert result.returncode == 1 and message in result.stderr


def test_an_unknown_stage(tmp_path):
    result = cc(tmp_path, "a.vert", COVER, "--stage", "pixel")
    assert result.returncode == 2 and "geometry or fragment, not 'pixel'" in result.stderr
