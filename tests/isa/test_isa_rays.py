"""The ray unit and its builder, against brute force by another method, in double precision."""

import struct

import numpy as np
import pytest
from isa_rows import covers

from support.kernels import assemble, gaston, succeed
from support.rays import brute_force, build, random_scene, rays_of

MISS = 0xffffffff
KERNEL = """
    .group 32
    shl r3.x, %id.x, 5
    load4 r0, buf1[r3.x]
    load4 r1, buf1[r3.x + 16]
    {} r0, buf0, r0, r1
    shl r3.x, %id.x, 4
    store4 buf2[r3.x], r0
"""
HIT = np.dtype([("distance", "f4"), ("u", "f4"), ("v", "f4"), ("triangle", "u4")])


def trace(gpu, scene, rays, *options, opcode="trace.nearest"):
    words, = gpu.run(KERNEL.format(opcode), "--groups", -(-len(rays) // 32), *options,
                     save=["buf2"], buf0=scene, buf1=rays, buf2=4 * len(rays))
    return words.view(HIT)


@covers("trace.nearest", "trace.any")
def test_hits_agree_with_brute_force(gpu):
    triangles, rays = random_scene()
    scene = build(gpu.folder, triangles)
    nearest, some = trace(gpu, scene, rays), trace(gpu, scene, rays, opcode="trace.any")
    assert 100 < (nearest["triangle"] == MISS).sum() < len(rays) - 100

    for ray, first, other in zip(rays, nearest, some):
        distances, u, v = brute_force(triangles, ray)
        if np.isinf(distances).all():
            assert first.tolist() == other.tolist() == (ray[7], 0, 0, MISS)
            continue
        assert first["triangle"] == distances.argmin()
        for *found, number in first.tolist(), other.tolist():
            assert found == pytest.approx([distances[number], u[number], v[number]], abs=1e-3)


def test_every_engine_gives_the_same_bits_and_counts(gpu):
    triangles, rays = random_scene()
    scene = build(gpu.folder, triangles)
    hits = trace(gpu, scene, rays, "--counters")
    modelled = succeed("launch", "k.elf", "--groups", 20, "--timing", "--buffer=buf0=scene",
                       "--buffer=buf1=buf1.in", "--buffer=buf2=10240", "--save=buf2=modelled",
                       folder=gpu.folder)

    def counts(printed):
        rows = [line.replace(",", "").split() for line in printed.splitlines()]
        return [int(word) for row in rows if {"rays", "tests"} & set(row)
                for word in row if word.isdigit()]

    assert (gpu.folder / "modelled").read_bytes() == hits.tobytes()
    traced, boxes, tested = counts(gpu.printed)
    assert counts(modelled) == [traced, boxes, tested] and traced == len(rays)
    assert 0 < boxes + tested < len(rays) * len(triangles) / 20


def test_no_ray_slips_between_triangles(gpu):
    """From inside a skewed octahedron, at its edges and corners."""
    random = np.random.default_rng(3)
    tips = (np.stack([np.eye(3), -np.eye(3)]) + random.normal(0, 0.1, (2, 3, 3))).astype("f4")
    faces = np.array([[tips[i, 0], tips[j, 1], tips[k, 2]] for i, j, k in np.ndindex(2, 2, 2)])
    share = np.append(np.zeros(1), random.random(63))[:, None, None, None]
    targets = (faces * (1 - share) + np.roll(faces, 1, 1) * share).reshape(-1, 3)

    hits = trace(gpu, build(gpu.folder, faces), rays_of(0, targets))
    assert hits["distance"] == pytest.approx(1, abs=1e-4)


def test_odd_scenes_and_rays(gpu):
    flat = [[0, 0, 1], [1, 0, 1], [0, 1, 1]]
    rays = rays_of([[0.25, 0.5, 0], [0, 0, 0], [0, 0, 0], [np.nan, 0, 0], [0.25, 0.5, 2]],
                   [[0, 0, 2], [0, 0, 1], [0, 0, 0], [0, 0, 1], [0, 0, 1]], least=-5)
    far_apart = [np.array(flat) + [2.0 ** power, 0, 0] for power in range(1, 127)]

    hits = trace(gpu, build(gpu.folder, [[[0, 0, 0.5]] * 3] + [flat] * 300 + far_apart), rays)
    assert hits["triangle"].tolist() == [1, 1, MISS, MISS, MISS]
    assert hits[0].tolist() == (0.5, 0.25, 0.5, 1)
    assert set(trace(gpu, build(gpu.folder, []), rays)["triangle"]) == {MISS}


def by_hand(nodes, triangles=1, version=1):
    """Each node is (first, count), and every ray enters it."""
    data = struct.pack("<4s3I16x", b"DBVH", version, len(nodes), triangles)
    data += b"".join(struct.pack("<6f2I", *[-9] * 3, *[9] * 3, *node) for node in nodes)
    return data + bytes(40 * triangles)


def chain(depth):
    nodes = [(1, 0)]
    for level in range(1, depth + 1):
        nodes += [(2 * level + 1, 0) if level < depth else (0, 1), (level, 1)]
    return by_hand(nodes, depth + 1)


@pytest.mark.parametrize("scene, words", [
    (bytes(4), "not a hierarchy"),
    (by_hand([(0, 1)], version=2), "not a hierarchy"),
    (by_hand([(0, 1)])[:-4], "not a hierarchy"),
    (by_hand([(MISS, 2)]), "not there"),
    (by_hand([(1, 0), (0, 1)]), "not there"),
    (by_hand([(1, 0), (1, 0), (0, 1)]), "before its parent"),
    (by_hand([(1, 0), (0, 1), (0, 1)]), "share"),
    (by_hand([(1, 0)] + [(i // 2 * 2 + 3, 0) for i in range(100)] + [(0, 1)] * 2, 9), "share"),
    (chain(65), "64 levels"),
    (chain(64), None),
], ids=lambda value: value if isinstance(value, str) else "")
def test_corrupt_hierarchies_fault(gpu, scene, words):
    (gpu.folder / "scene").write_bytes(scene)
    forever = "loop\n{}\nendloop" if words else "{}"
    assemble(gpu.folder, "mov r1.z, 1.0\nmov r1.w, 9.0\n" +
             forever.format("trace.nearest r2, buf0, r0, r1"))
    result = gaston("launch", "k.elf", "--groups", 4, "--engine", gpu.engine, "--buffer=buf0=scene",
                    folder=gpu.folder)

    assert result.returncode == (1 if words else 0), result.stderr
    assert not words or (words in result.stderr and "k.s:4: " in result.stderr)


def test_the_model_charges_for_the_walk(tmp_path):
    def clocks(depth):
        (tmp_path / "scene").write_bytes(chain(depth))
        printed = succeed("launch", "k.elf", "--groups", 1, "--timing", "--buffer=buf0=scene",
                          folder=tmp_path)
        line, = [line for line in printed.replace(",", "").splitlines() if "busy clocks" in line]
        return next(int(word) for word in line.split() if word.isdigit())

    assemble(tmp_path, "mov r1.z, 1.0\nmov r1.w, 9.0\ntrace.any r2, buf0, r0, r1\nmov r0.x, r2.x")
    assert clocks(40) > 4 * clocks(4)


@pytest.mark.parametrize("data, words", [
    (bytes(35), "each triangle takes 36"),
    (b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".ljust(36), "is text"),
    (bytes(40) + struct.pack("<f", np.inf) + bytes(28), "triangle 1 has a corner that is not"),
])
def test_bad_triangles_are_refused(tmp_path, data, words):
    (tmp_path / "triangles").write_bytes(data)
    result = gaston("hierarchy", "triangles", "-o", "scene", folder=tmp_path)
    assert result.returncode == 1 and words in result.stderr
    assert not (tmp_path / "scene").exists()
