"""mesh and gpuray in the booted system, under --strict, against rays that NumPy casts."""

import re
import time

import numpy as np
import pytest
from PIL import Image

from support.machine import Machine, run, wait_until

WIDTH, HEIGHT = 320, 240
BACKGROUND = (0x10, 0x14, 0x1c)

# Rectangles: (colour, corner, one edge, the other). The red and the green cross, and are
# wound opposite ways. Nothing is symmetrical, so a picture that is turned or mirrored is wrong.
PANELS = [
    ((1, 0, 0), (-3, -1, 1), (5, 0, -2), (0, 3, 0)),
    ((0, 1, 0), (-2, -2, -1.5), (0, 2.5, 0), (5, 0, 3)),
]
CORNERS = np.array([np.add(corner, np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ [across, up])
                    for _, corner, across, up in PANELS])


def panels_file():
    """Far from the origin, in other units, and all within a white part of the texture."""
    lines = ["vt 0.125 0.95", "vt 0.126 0.95"]
    for (colour, *_), corners in zip(PANELS, CORNERS):
        lines += ["v {} {} {} {} {} {}".format(*(corner * 25 + 1e7), *colour) for corner in corners]
        lines += ["f -4/1 -3/1 -2/2 -1/2"]
    return "\r\n".join(lines)


FILES = {
    "panels.obj": panels_file(),
    "fine.obj": "v -1 -1 0 1 1 1\nv 1 -1 0 1 1 1\nv 1 1 0 1 1 1\nv -1 1 0 1 1 1\n"
                "vt 0 0\nvt 333 0\nvt 333 333\nvt 0 333\nf 1/1 2/2 3/3 4/4\n",
    "bad.obj": "v 0 0 0\nv 1 0 0\n\nf 1 2 3\n",
}
FILES["coarse.obj"] = FILES["fine.obj"].replace("333", "1")


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    words = ["--strict"]
    for name, text in FILES.items():
        (folder / name).write_text(text)
        words += ["--add", folder / name]
    return words


@pytest.fixture(scope="module")
def machine(options):
    with Machine(*options, "--exec", "sh", timeout=600) as booted:
        yield booted


@pytest.fixture
def picture(options, tmp_path):
    def draw(line):
        result = run(*options, "--screenshot", tmp_path / "screen.png",
                     "--exec", f"{line} --size {WIDTH}x{HEIGHT} --frames 1")
        assert result.returncode == 0 and "fps=" in result.stdout, result.stdout
        return np.asarray(Image.open(tmp_path / "screen.png").convert("RGB")).astype(int)
    return draw


def counter(output, name):
    return int(re.search(rf"{name} +(\d+)", output)[1])


def about_x(angle):
    return np.array([[1, 0, 0], [0, np.cos(angle), -np.sin(angle)],
                     [0, np.sin(angle), np.cos(angle)]])


def about_y(angle):
    return np.array([[np.cos(angle), 0, np.sin(angle)], [0, 1, 0],
                     [-np.sin(angle), 0, np.cos(angle)]])


def fitted():
    centred = CORNERS - (CORNERS.min(axis=(0, 1)) + CORNERS.max(axis=(0, 1))) / 2
    return centred / np.linalg.norm(centred, axis=2).max()


def rays(focal_length):
    """Through each pixel, for an eye that looks along -z."""
    y, x = np.mgrid[:HEIGHT, :WIDTH] + 0.5
    return np.dstack([2 * x - WIDTH, HEIGHT - 2 * y, np.full_like(x, -focal_length * HEIGHT)])


def first_hits(panels, origins, directions):
    """The number of the nearest panel on each ray, or -1."""
    distances = []
    for a, b, _, d in panels:
        matrices = np.stack(np.broadcast_arrays(b - a, d - a, -directions), -1)
        u, v, t = np.moveaxis((np.linalg.inv(matrices) @ (origins - a)[..., None])[..., 0], -1, 0)
        distances.append(np.where((abs(u - .5) < .5) & (abs(v - .5) < .5) & (t > 0), t, np.inf))
    return np.where(np.isfinite(distances).any(axis=0), np.argmin(distances, axis=0), -1)


MESH_RAYS = rays(1 / np.tan(np.arcsin(1.05 * 1.12 / 4)))
MESH_EYE = np.array([0, 0, 4])


@pytest.mark.parametrize("seconds", [0, 5])
def test_mesh_shows_the_nearest_panel_lit_and_through_the_glass(picture, seconds):
    panels = fitted() @ (about_x(0.3) @ about_y(0.6 * seconds)).T
    hits = first_hits(panels, MESH_EYE, MESH_RAYS)
    shown = picture(f"mesh panels.obj --time {seconds}")

    # The panels have no blue, so any that is not the background's is glass.
    is_glass = shown[..., 2] > BACKGROUND[2] + 8
    assert 0.03 < is_glass.mean() < 0.15
    assert ((shown == BACKGROUND).all(axis=2) != (hits < 0))[~is_glass].sum() < 30

    lamp = np.array([-0.5, 0.65, 0.6]) / np.linalg.norm([-0.5, 0.65, 0.6])
    for number, (a, b, _, d) in enumerate(panels):
        normal = np.cross(b - a, d - a)
        normal *= np.sign(normal @ (MESH_EYE - a)) / np.linalg.norm(normal)
        light = (np.array([0.85, 0.8, 0.7]) * max(normal @ lamp, 0)
                 + np.array([0.24, 0.27, 0.34]) * (1 + 0.3 * normal[1]))
        bare = shown[(hits == number) & ~is_glass]
        assert len(bare) > 1000
        assert (np.abs(bare - 255 * light * PANELS[number][0]).max(axis=1) > 3).sum() < 30

    yellow = shown[..., :2].sum(axis=2)
    assert np.median(yellow[is_glass & (hits >= 0)]) > np.median(yellow[is_glass & (hits < 0)]) + 20


def test_a_fine_texture_fades_and_a_coarse_one_shows(picture):
    above_the_ring = np.s_[60:85, 120:200]
    assert np.ptp(picture("mesh fine.obj")[above_the_ring], axis=(0, 1)).max() <= 1
    assert np.ptp(picture("mesh coarse.obj")[above_the_ring], axis=(0, 1)).min() > 60


def test_gpuray_shows_the_nearest_panel(picture):
    """Here z is towards the viewer, as in the file."""
    seconds = 2
    panels = 1.5 * fitted() @ about_y(0.4 * seconds).T
    panels[..., 1] += max(-panels[..., 1].min(), 0.75)
    around = about_y(0.4 * np.sin(0.2 * seconds))
    eye = 7 * np.array([0, np.sin(0.3), np.cos(0.3)])
    directions = rays(2.6) @ (around @ about_x(-np.arctan2(eye[1] - 0.75, eye[2]))).T
    hits = first_hits(panels, around @ eye, directions)

    red, green, blue = np.moveaxis(picture(f"gpuray panels.obj --time {seconds}"), -1, 0)
    seen = np.select([red > 1.7 * green, green > 1.3 * red], [0, 1], -1)
    for number in 0, 1:
        assert (hits == number).sum() > 1000
        assert (seen[hits == number] != number).mean() < 0.01

    # Below the model, the floor mirrors it.
    above = np.s_[:np.flatnonzero((hits >= 0).any(axis=1)).max()]
    assert (seen != hits)[above].sum() < 50


def test_the_knot_is_culled_and_traced(machine):
    _, output = machine.execute("mesh --size 200x150 --frames 2")
    knot, ring = 288 * 20 * 2, 96 * 12 * 2
    assert counter(output, "triangles assembled") == knot + 2 * ring
    assert counter(output, "triangles drawn") < 0.55 * (knot + 2 * ring)

    _, output = machine.execute("gpuray --mesh --size 100x75 --frames 1")
    assert counter(output, "\nrays") > 100 * 75 and counter(output, "triangle tests") > 0


def test_mesh_turns_until_paused_and_the_keys_turn_it(machine):
    def below_the_overlay():
        pixels = machine.screendump()
        return [pixels[40:]] if pixels.shape[:2] == (HEIGHT, WIDTH) and pixels.any() else None

    def wait_for_a_change(before):
        wait_until(lambda: not np.array_equal(below_the_overlay(), before), "a new picture")

    def still():
        before = below_the_overlay()
        time.sleep(0.3)
        return before if np.array_equal(before, below_the_overlay()) else None

    machine.send(f"mesh --size {WIDTH}x{HEIGHT}\n")
    wait_for_a_change(wait_until(below_the_overlay, "the picture"))
    machine.send(" ")
    for key in "right", "up":
        paused = wait_until(still, "a pause")
        machine.press(key)
        wait_for_a_change(paused)
    machine.send("q")
    machine.expect("fps=")


@pytest.mark.parametrize("line, status, message", [
    ("mesh --help", 0, "usage: mesh [OPTION]... [FILE.obj]"),
    ("mesh bad.obj", 1, "mesh: bad.obj:4: there is no vertex 3: the file has 2"),
    ("gpuray bad.obj", 1, "gpuray: bad.obj:4: "),
    ("mesh missing.obj", 1, "missing.obj: No such file"),
    ("mesh /bin", 1, "Is a directory"),
    ("mesh /dev/zero", 1, "not text"),
    ("mesh fine.obj coarse.obj", 2, "unexpected argument 'coarse.obj'"),
    ("mesh --kernel k.elf", 2, "no --kernel"),
    ("gpuray --mesh --check", 2, "no --check"),
])
def test_messages(machine, line, status, message):
    result, output = machine.execute(line)
    assert result == status and message in output, output


def test_the_software_device_draws_them_too():
    result = run("--exec", "mesh --frames 1 && gpuray --mesh --size 32x24 --frames 1",
                 link="none", timeout=300)
    assert result.returncode == 0 and result.stdout.count("software") >= 2, result.stdout
    assert counter(result.stdout, "fragments written") > 160 * 120 / 5
    assert counter(result.stdout, "triangle tests") > 0
