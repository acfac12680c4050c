"""Describes a scene for the painters. tests/graphics/scene.h has the structures that this packs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
import struct
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]

BACKGROUND = 0x33
MOST_ATTRIBUTES = 8
STAGES = ".vert", ".geom", ".frag"
ALIGNMENT = 256  # the most that Vulkan lets a driver ask of a buffer's offset

# The numbers of the device's commands
LIST, STRIP = 3, 4
CULL_NONE, CULL_FRONT, CULL_BACK = range(3)
ANTICLOCKWISE, CLOCKWISE = range(2)
NEVER, LESS, LESS_EQUAL, EQUAL, GREATER_EQUAL, GREATER, NOT_EQUAL, ALWAYS = range(8)
ZERO, ONE, SOURCE_ALPHA, ONE_MINUS_SOURCE_ALPHA, FACTORS = 0, 1, 6, 7, 14
ADD, SUBTRACT, REVERSE_SUBTRACT, MIN, MAX = range(5)
BILINEAR, REPEAT_X, REPEAT_Y, MIPMAP, TRILINEAR = 2, 4, 8, 16, 32
FORMATS = {("float32", 1): 0x03, ("float32", 2): 0x04, ("float32", 3): 0x23, ("float32", 4): 0x05,
           ("uint8", 4): 0x02, ("int32", 1): 0x40}


def floats(values: ArrayLike) -> Array:
    return np.asarray(values, np.float32)


def perspective(aspect: float, near: float, far: float) -> Array:
    """Looking along -z with y up, and seeing 53 degrees from top to bottom."""
    depth = far / (near - far)
    return np.array([[2 / aspect, 0, 0, 0], [0, -2, 0, 0], [0, 0, depth, near * depth],
                     [0, 0, -1, 0]])


def tilted(angle: float, up: float, away: float) -> Array:
    """Turns a model about x, and moves it in front of the eye."""
    sine, cosine = np.sin(angle), np.cos(angle)
    return np.array([[1, 0, 0, 0], [0, cosine, -sine, up], [0, sine, cosine, -away], [0, 0, 0, 1]])


def torus(around: int, through: int) -> tuple[list[Array], Array]:
    """Positions, normals and texture coordinates, and the indices of two triangles a cell."""
    u, v = np.meshgrid(np.linspace(0, 1, around + 1), np.linspace(0, 1, through + 1), indexing="ij")
    a, b = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    normals = np.stack([np.cos(a) * np.cos(b), np.sin(a) * np.cos(b), np.sin(b)], -1)
    positions = np.stack([np.cos(a), np.sin(a), 0 * a], -1) + 0.55 * normals
    places = np.stack([8 * u.ravel(), 3 * v.ravel()], -1)

    grid = np.arange(u.size, dtype=np.uint32).reshape(u.shape)
    ring = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    indices = np.stack([ring[corner] for corner in (0, 1, 2, 0, 2, 3)], -1).ravel()
    return [floats(positions), floats(normals), floats(places)], indices


def mip_levels(picture: Array) -> list[Array]:
    """A square RGBA picture, and its averages down to one texel."""
    levels = [picture.astype(float)]
    while (side := len(levels[-1]) // 2) > 0:
        levels.append(levels[-1].reshape(side, 2, side, 2, 4).mean(axis=(1, 3)))
    return [np.rint(level).astype(np.uint8) for level in levels]


class Data(bytearray):
    def add(self, array: Array | None) -> tuple[int, int]:
        """Returns its offset and its bytes."""
        if array is None:
            return 0, 0
        self.extend(bytes(-len(self) % ALIGNMENT) + array.tobytes())
        return len(self) - array.nbytes, array.nbytes


@dataclass
class Draw:
    shaders: str  # such as "plain.vert plain.frag"
    attributes: Sequence[Array] = ()  # each has a row for a vertex
    instance_attributes: Sequence[Array] = ()  # at the locations after those
    push: Array | None = None
    uniforms: Array | None = None
    texture: Sequence[Array] = ()  # its levels
    sampling: int = 0

    indices: Array | None = None
    topology: int = LIST
    count: int = 0  # 0 for every index or vertex from `first` on
    first: int = 0
    vertex_offset: int = 0
    instances: int = 1
    first_instance: int = 0

    viewport: tuple[float, float, float, float] | None = None  # both are the whole picture if None
    scissor: tuple[int, int, int, int] | None = None
    depth_range: tuple[float, float] = 0, 1
    cull: int = CULL_NONE
    front: int = ANTICLOCKWISE

    depth_test: int = ALWAYS
    writes_depth: bool = True
    colour: tuple[int, int, int] = ONE, ZERO, ADD
    alpha: tuple[int, int, int] = ONE, ZERO, ADD
    constant: tuple[float, float, float, float] = 0, 0, 0, 0
    channels: int = 0xf

    def pack_shaders(self, path: str) -> bytes:
        files = {name[name.index("."):]: path.replace("*", name) for name in self.shaders.split()}
        return struct.pack("511sx" * len(STAGES), *(files.get(s, "").encode() for s in STAGES))

    def pack_arrays(self, data: Data) -> bytes:
        words = [*data.add(self.push), *data.add(self.uniforms)]

        if self.texture:
            height, width = self.texture[0].shape[:2]
            words += data.add(np.concatenate([level.ravel() for level in self.texture]))
            words += width, height, len(self.texture), self.sampling
        else:
            words += [0] * 6

        arrays = [*self.attributes, *self.instance_attributes]
        words.append(len(arrays))
        for location, array in enumerate(arrays):
            words += *data.add(array), array[0].nbytes, FORMATS[array.dtype.name, array[0].size]
            words.append(location >= len(self.attributes))
        words += [0] * 5 * (MOST_ATTRIBUTES - len(arrays))

        words += *data.add(self.indices), 0 if self.indices is None else self.indices.itemsize
        return struct.pack(f"{len(words)}I", *words)

    def pack_state(self, whole: tuple[int, int, int, int]) -> bytes:
        count = self.count or len(
            self.attributes[0] if self.indices is None else self.indices) - self.first
        return struct.pack(
            "6i 6f 4i 2I 2I 6I 4f I",
            self.topology, count, self.first, self.vertex_offset, self.instances,
            self.first_instance, *(self.viewport or whole), *self.depth_range,
            *(self.scissor or whole), self.cull, self.front, self.depth_test, self.writes_depth,
            *self.colour, *self.alpha, *self.constant, self.channels)


@dataclass
class Scene:
    width: int
    height: int
    draws: list[Draw] = field(default_factory=list)
    outputs: int = 1

    def pack(self, path: str) -> tuple[bytes, Data]:
        """Returns a struct scene and its data. A shader's file is `path` with its name for *."""
        data = Data(ALIGNMENT)
        packed = struct.pack("4I", self.width, self.height, self.outputs, len(self.draws))
        for draw in self.draws:
            packed += draw.pack_shaders(path) + draw.pack_arrays(data)
            packed += draw.pack_state((0, 0, self.width, self.height))
        return packed, data
