"""GL_EXT_ray_query, against brute force."""

from pathlib import Path

import numpy as np
import pytest

from support.kernels import gaston, succeed
from support.rays import brute_force, build, random_scene, rays_of

SHADER = Path(__file__).with_name("shaders") / "rays.comp"
OPAQUE, TERMINATE_ON_FIRST_HIT, CULL_BACK_FACING = 1, 4, 16
TRIANGLES, RAYS = random_scene(rays=256)


def query(folder, flags, mask, triangles=TRIANGLES, rays=RAYS):
    build(folder, triangles)
    rays.tofile(folder / "rays")
    succeed("cc", SHADER, "--spec", f"FLAGS={flags}", "-o", "k.elf", folder=folder)
    succeed("launch", "k.elf", "--groups", len(rays) // 32, "--buffer", "scene=scene", "--strict",
            "--buffer", "rays=rays", "--buffer", f"hits={16 * len(rays)}",
            "--uniform", f"mask={mask}", "--save", "hits=hits", folder=folder)
    return np.fromfile(folder / "hits", "f4").reshape(-1, 4)


@pytest.mark.parametrize("flags", [OPAQUE, OPAQUE | TERMINATE_ON_FIRST_HIT])
def test_the_committed_hit(tmp_path, flags):
    further = 0

    for ray, (*found, triangle) in zip(RAYS, query(tmp_path, flags, mask=1)):
        distances, u, v = brute_force(TRIANGLES, ray)
        number = int(triangle)
        assert (number == -1) == np.isinf(distances).all()
        if number != -1:
            assert found == pytest.approx([distances[number], u[number], v[number]], abs=1e-3)
            further += number != distances.argmin()

    assert (further > 0) == bool(flags & TERMINATE_ON_FIRST_HIT)


def test_a_hit_is_strictly_between_the_least_and_the_greatest_distance(tmp_path):
    floors = [[[-1, -1, z], [3, -1, z], [-1, 3, z]] for z in (0, 1, 2)]
    ranges = np.tile([[0, 9], [-0.0, 9], [1, np.inf], [0, 1], [1, 2], [1, 1], [0, 0], [0, -0.0]],
                     (4, 1))
    hits = query(tmp_path, OPAQUE, 1, floors, rays_of(0, [[0, 0, 1]] * 32, *ranges.T))
    assert hits[:8, 3].tolist() == [1, 1, 2, -1, -1, -1, -1, -1]
    assert hits[:8, 0].tolist() == [1, 1, 2, 1, 2, 1, 0, 0]  # a miss gives the greatest


def test_a_mask_without_the_instance_misses(tmp_path):
    assert (query(tmp_path, OPAQUE, mask=0x100)[:, 3] == -1).all()


def test_culling_is_refused(tmp_path):
    result = gaston("cc", SHADER, "--spec", f"FLAGS={CULL_BACK_FACING}", "-o", tmp_path / "k.elf")
    assert result.returncode == 1 and "rays.comp:17: error: ray flags that cull" in result.stderr
