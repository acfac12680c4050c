"""The scenes that our device and lavapipe both draw.

Each comes with mistakes: changes to its draws that the comparison must notice.
"""

from dataclasses import dataclass, replace

import numpy as np

from support import scene as s
from support.scene import Draw, Scene, floats

WIDTH, HEIGHT = 203, 150  # whole numbers of neither tiles nor quads
PLAIN = "plain.vert plain.frag"
QUALIFIED = "qualifiers.vert qualifiers.frag"
ALL_BUT_NOPERSPECTIVE = 0b1101  # of its channels
LEVEL_ACCURACY = 2 ** -4  # the least that Vulkan allows for mipmapPrecisionBits
REPEAT = s.REPEAT_X | s.REPEAT_Y
OVER = s.SOURCE_ALPHA, s.ONE_MINUS_SOURCE_ALPHA, s.ADD


@dataclass
class Case:
    scene: Scene
    mistakes: tuple[dict, ...]
    references: tuple[dict, ...]  # the changes for each picture by lavapipe; ours lies among them

    def changed(self, change):
        return replace(self.scene, draws=[replace(draw, **change) for draw in self.scene.draws])


CASES = {}


def case(name, draws, *mistakes, outputs=1, references=({},)):
    CASES[name] = Case(Scene(WIDTH, HEIGHT, draws, outputs), mistakes, references)


def soup(seed, triangles, reach=1, depths=(0, 1)):
    """Random corners, each with its own w, and random values."""
    random = np.random.default_rng(seed)
    count = 3 * triangles
    near, far = depths
    places = random.uniform([-reach, -reach, near, 1], [reach, reach, far, 1], (count, 4))
    return [floats(places * random.uniform(0.5, 3, (count, 1))), floats(random.random((count, 4)))]


def without_perspective(arrays):
    return [arrays[0] / arrays[0][:, 3:], *arrays[1:]]


def noise(seed, width, height):
    return np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)


def cell(number, columns, rows):
    width, height = WIDTH // columns, HEIGHT // rows
    return number % columns * width, number // columns * height, width, height


def wall(depth=0.5):
    """One triangle over the whole picture."""
    corners = [[-1, -1, depth, 1], [3, -1, depth, 1], [-1, 3, depth, 1]]
    return [floats(corners), floats([[0.1, 0.9, 0.3, 0.2], [1.7, 0.3, 0, 1], [0.3, -0.7, 1.5, 1]])]


def floor(slope):
    """A strip that covers the picture, with w rising to `slope` at the top."""
    corners = np.array([[-1, 1.1, 0, 1], [1.2, 1, 0, 1], [-1.3, -1, 0, 1], [1, -1.2, 0, 1]])
    values = [[0, 0, 0, 1], [0.9, 0.1, 0.5, 0], [0.1, 1, 0.5, 0.6], [1, 1.1, 1, 0.7]]
    return [floats(corners * [[1], [1], [slope], [slope]]), floats(values)]


# Assembly and interpolation

arrays = soup(1, 30)
case("interpolation", [Draw(QUALIFIED, arrays)],
     {"attributes": without_perspective(arrays)},
     {"indices": np.uint16(np.arange(90).reshape(-1, 3)[:, [1, 2, 0]].ravel())})

indices = np.random.default_rng(2).integers(5, 45, 120)
case("indices",
     [Draw(QUALIFIED, soup(2, 20), indices=np.uint16(indices), first=9, vertex_offset=7,
           viewport=cell(0, 2, 1)),
      Draw(QUALIFIED, soup(3, 20), indices=np.uint32(indices), first=4, count=100, vertex_offset=-5,
           viewport=cell(1, 2, 1))],
     {"vertex_offset": 0}, {"first": 0})

case("strips",
     [Draw(QUALIFIED, soup(4, 15), topology=s.STRIP, first=3, cull=s.CULL_BACK),
      Draw(QUALIFIED, soup(5, 9), topology=s.STRIP, indices=np.uint16(indices[:9] // 2),
           cull=s.CULL_FRONT)],
     {"topology": s.LIST}, {"front": s.CLOCKWISE})

random = np.random.default_rng(6)
placed = [floats(random.uniform(-reach, reach, (90, 2))) for reach in (0.4, 0.4, 1)]
case("instances",
     [Draw("instanced.vert plain.frag", instance_attributes=[*placed, noise(6, 90, 1)[0]], count=12,
           first=3, instances=80, first_instance=10)],
     {"first_instance": 0}, {"instances": 70}, {"first": 0})

# Clipping, the viewport and culling

arrays = soup(7, 40, reach=1.3, depths=(-0.8, 1.8))
case("near and far planes", [Draw(QUALIFIED, arrays, channels=ALL_BUT_NOPERSPECTIVE)],
     {"attributes": [arrays[0] * floats([1, 1, 0, 1]), arrays[1]]})

arrays = soup(8, 25)
arrays[0][::3, 2:] = -1.5, -0.7
case("behind the eye", [Draw(PLAIN, arrays, depth_test=s.LESS)],
     {"attributes": [np.where([0, 0, 0, 1], abs(arrays[0]), arrays[0]), arrays[1]]})

arrays = soup(9, 16)
arrays[0][::3, :2] *= 40
case("guard band", [Draw(QUALIFIED, arrays, channels=ALL_BUT_NOPERSPECTIVE)],
     {"attributes": [np.clip(arrays[0], -2 * arrays[0][:, 3:], 2 * arrays[0][:, 3:]), arrays[1]]})

# lavapipe spoils some noperspective inputs when it clips, so here it is given the definition.
arrays = soup(7, 20, reach=3, depths=(-0.5, 1.5))
case("clipped noperspective", [Draw(QUALIFIED, arrays, channels=0b0111)],
     {"attributes": without_perspective(arrays)},
     references=[{"shaders": "by_definition.vert by_definition.frag"}])

case("viewport and scissor",
     [Draw("plain.vert facing.frag", soup(10, 40), viewport=(-20, 140, 200, -130)),
      Draw(PLAIN, soup(11, 20), viewport=(60, 30, 160, 140), scissor=(101, 51, 90, 77))],
     {"scissor": None}, {"viewport": None})

case("culling and facing",
     [Draw("plain.vert facing.frag", soup(12, 50), viewport=cell(3 * front + faces, 3, 2),
           cull=faces, front=front) for front in range(2) for faces in range(3)],
     {"cull": s.CULL_NONE}, {"front": s.CLOCKWISE})

case("fragment coordinates, in two outputs",
     [Draw("plain.vert coordinates.frag", soup(13, 30), depth_range=(0.9, 0.2))],
     {"depth_range": (0.9, 0.25)}, {"shaders": "plain.vert plain.frag"}, outputs=2)

# Depth

case("depth", [Draw(PLAIN, soup(14, 60), depth_test=s.LESS)],
     {"depth_test": s.ALWAYS}, {"writes_depth": False})

# Vulkan promises equal depths only from equal corners, so each test meets the first draw again.
arrays = soup(15, 12)
again = [np.concatenate([arrays[0], soup(16, 3)[0]]), soup(17, 15)[1]]
case("every depth test",
     [Draw(PLAIN, corners, viewport=cell(test, 4, 2), depth_test=used, writes_depth=used == s.LESS)
      for test in range(8) for corners, used in ((arrays, s.LESS), (again, test))],
     {"depth_test": s.LESS}, {"depth_test": s.LESS_EQUAL})

case("fragment depth",
     [Draw("plain.vert bumpy.frag", soup(18, 30), depth_test=s.LESS),
      Draw(PLAIN, wall(0.25), depth_test=s.LESS)],
     {"shaders": PLAIN})

case("discard", [Draw("plain.vert holes.frag", soup(19, 40), depth_test=s.LESS)],
     {"shaders": PLAIN}, {"shaders": "plain.vert early_holes.frag"})

case("early tests",
     [Draw("plain.vert early_holes.frag", soup(19, 40), depth_test=s.LESS),
      Draw("plain.vert holes.frag", soup(20, 20, depths=(0, 0.5)), depth_test=s.LESS)],
     {"shaders": "plain.vert holes.frag"}, {"shaders": "plain.vert early_holes.frag"})

# Blending

case("translucency", [Draw(PLAIN, soup(21, 40), colour=OVER, alpha=OVER)],
     {"alpha": (s.ONE, s.ZERO, s.ADD)}, {"indices": np.uint16(range(119, -1, -1))})

# Every factor comes up on each side, and every operation, in both equations.
case("blend equations",
     [Draw(PLAIN, wall())] +
     [Draw(PLAIN, soup(22 + i, 3, reach=2), viewport=cell(i, 4, 4), constant=(0.2, 0.5, 0.7, 0.4),
           colour=(i % s.FACTORS, (3 * i + 5) % s.FACTORS, i % 3 if i < s.FACTORS else i - 11),
           alpha=((5 * i + 1) % s.FACTORS, (i + 6) % s.FACTORS, i % 5)) for i in range(16)],
     {"constant": (0.2, 0.5, 0.7, 0.9)}, {"alpha": OVER})

case("write masks",
     [Draw(PLAIN, soup(40 + mask, 6), channels=mask, colour=OVER if mask > 8 else (1, 0, s.ADD))
      for mask in (1, 2, 4, 8, 5, 0, 11)],
     {"channels": 0xf})

# Textures and derivatives

TEXTURED = "plain.vert texture.frag"

case("nearest texels",
     [Draw(TEXTURED, floor(3), topology=s.STRIP, texture=[noise(50, 13, 11)], sampling=s.REPEAT_X)],
     {"sampling": s.REPEAT_Y}, {"sampling": s.REPEAT_X | s.BILINEAR})

case("bilinear",
     [Draw(TEXTURED, floor(3), topology=s.STRIP, viewport=cell(i, 2, 1), sampling=s.BILINEAR | wrap,
           texture=[noise(51, *size)])
      for i, (size, wrap) in enumerate([((16, 8), REPEAT), ((11, 6), s.REPEAT_Y)])],
     {"sampling": REPEAT}, {"sampling": s.BILINEAR})

# Each level is noise of its own, so a wrong one is plain to see.
LEVELS = [noise(60 + level, max(48 >> level, 1), max(20 >> level, 1)) for level in range(6)]
SMOOTH = s.BILINEAR | s.TRILINEAR | REPEAT

case("texelFetch", [Draw("plain.vert fetch.frag", wall(), texture=LEVELS)],
     {"texture": [level[::-1] for level in LEVELS]})

case("textureLod",
     [Draw("plain.vert lod.frag", floor(2), topology=s.STRIP, viewport=cell(i, 2, 1),
           texture=LEVELS, sampling=s.BILINEAR | REPEAT | mip)
      for i, mip in enumerate([s.MIPMAP, s.TRILINEAR])],
     {"sampling": SMOOTH}, {"sampling": s.BILINEAR | REPEAT | s.MIPMAP})

mipmapped = {"topology": s.STRIP, "texture": s.mip_levels(noise(70, 128, 128)), "sampling": SMOOTH}


def within_accuracy(bias, shader="bias.frag"):
    return [{"shaders": f"plain.vert {shader}", "push": floats([bias + error])}
            for error in (-LEVEL_ACCURACY, 0, LEVEL_ACCURACY)]


case("mipmaps", [Draw(TEXTURED, floor(6), **mipmapped)],
     {"sampling": s.BILINEAR | REPEAT}, {"sampling": s.BILINEAR | REPEAT | s.MIPMAP},
     {"shaders": "plain.vert bias.frag", "push": floats([0.25])}, references=within_accuracy(0))

case("bias", [Draw("plain.vert bias.frag", floor(6), push=floats([-1.3]), **mipmapped)],
     {"push": floats([-1.05])}, references=within_accuracy(-1.3))

# With the ideal level of detail spelt out for lavapipe, the usual bound holds.
case("the ideal level", [Draw(TEXTURED, floor(6), **mipmapped)],
     {"shaders": "plain.vert bias.frag", "push": floats([LEVEL_ACCURACY])},
     references=[{"shaders": "plain.vert ideal_level.frag"}])

case("textureGrad", [Draw("plain.vert grad.frag", floor(2), push=floats([0]), **mipmapped)],
     {"shaders": TEXTURED}, {"push": floats([0.25])},
     references=within_accuracy(0, "grad.frag"))

case("textureOffset",
     [Draw("plain.vert offset.frag", floor(2), topology=s.STRIP, texture=LEVELS,
           sampling=SMOOTH)],
     {"shaders": "plain.vert lod.frag"})

case("textureProj",
     [Draw("plain.vert projected.frag", floor(2), topology=s.STRIP, texture=LEVELS[:1],
           sampling=s.BILINEAR | REPEAT)],
     {"shaders": TEXTURED})

case("textureQueryLod", [Draw("plain.vert query.frag", floor(6), **mipmapped)],
     {"texture": mipmapped["texture"][1:]}, {"texture": mipmapped["texture"][:3]})

arrays = soup(71, 30)
case("derivatives", [Draw("qualifiers.vert derivatives.frag", arrays)],
     {"attributes": without_perspective(arrays)})

# Whole programs

case("geometry shader",
     [Draw("plain.vert frames.geom plain.frag", soup(80, 70), push=floats([0.7]),
           depth_test=s.LESS, cull=s.CULL_BACK)],
     {"shaders": PLAIN}, {"push": floats([0.65])}, {"cull": s.CULL_NONE})

case("components and arrays", [Draw("packed.vert packed.frag", soup(81, 30), push=np.int32([1]))],
     {"push": np.int32([2])})


def camera(light):
    projection, view = s.perspective(WIDTH / HEIGHT, 0.5, 10), s.tilted(-0.7, 0.1, 2.6)
    return floats([*projection.T.ravel(), *view.ravel(), *light, 0])


arrays, indices = s.torus(60, 30)
case("matrices and blocks",
     [Draw("lit.vert lit.frag", arrays, indices=indices, uniforms=camera([2, 3, 1]),
           depth_test=s.LESS, cull=s.CULL_BACK)],
     {"uniforms": camera([2, 2.7, 1])}, {"cull": s.CULL_FRONT})
