"""Scenes and rays for the ray unit, and the brute force that it must agree with."""

import numpy as np

from support.kernels import succeed


def build(folder, triangles):
    np.asarray(triangles, "f4").tofile(folder / "triangles")
    succeed("hierarchy", "triangles", "-o", "scene", folder=folder)
    return np.fromfile(folder / "scene", np.uint8)


def rays_of(origins, directions, least=0, greatest=np.inf):
    rays = np.empty((len(directions), 8), "f4")
    rays[:, 0:3], rays[:, 3], rays[:, 4:7], rays[:, 7] = origins, least, directions, greatest
    return rays


def brute_force(triangles, ray):
    """Möller and Trumbore's test of one ray: the distance, u and v for every triangle."""
    corners, ray = triangles.astype("f8"), ray.astype("f8")
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    offset, across = ray[0:3] - corners[:, 0], np.cross(ray[4:7], second)
    up, scale = np.cross(offset, first), 1 / (first * across).sum(1)
    u, v, distance = (offset * across).sum(1) * scale, up @ ray[4:7] * scale, (second * up).sum(1)
    distance *= scale
    inside = (u >= 0) & (v >= 0) & (u + v <= 1) & (distance >= ray[3]) & (distance <= ray[7])
    return np.where(inside, distance, np.inf), u, v


def random_scene(count=1500, rays=640):
    random = np.random.default_rng(11)
    triangles = random.uniform(-1, 1, (count, 1, 3)) + random.normal(0, 0.08, (count, 3, 3))
    directions = random.normal(size=(rays, 3))
    directions[:96] *= np.tile(np.eye(3), (32, 1))  # along the axes, with zeroes of both signs
    return triangles.astype("f4"), rays_of(random.uniform(-1, 1, (rays, 3)), directions,
                                           random.uniform(0, 0.2, rays), random.uniform(0, 3, rays))
