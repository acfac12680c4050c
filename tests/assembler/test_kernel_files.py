"""Kernel files: other tools read ours, we read those of others, and damage is named."""

import subprocess

import kernel_file as kf
import numpy as np
import pytest
from kernel_file import instruction, note, operand, words

from support import BUILD
from support.kernels import assemble, gaston, succeed

STORE = instruction(0x101, operand(kf.BUFFER, kf.NULL, 4), operand(kf.FLOAT_CONSTANT, 1))
IMAGE = kf.program([STORE])
STRINGS = note(kf.STRINGS, b"\0out\0")
RESOURCE = words(1, 0, 32, 0, 0, 0, 0, 2, 8)


@pytest.mark.parametrize("source", ["", ".buffer a at buf0\nx: store a[0], 1"])
def test_readelf_has_no_complaint(tmp_path, source):
    file = assemble(tmp_path, source)
    command = "readelf --all --wide --enable-checks --hex-dump=.text k.elf"
    result = subprocess.run(command.split(), cwd=tmp_path, capture_output=True, text=True)

    assert (result.returncode, result.stderr) == (0, "")
    assert ".note.dpvm" in result.stdout
    assert kf.image_of(file)[:4].hex() in result.stdout


def test_a_version_1_file_with_unknown_notes_runs(tmp_path):
    notes = (note(999, b"later") + note(kf.RESOURCES, b"theirs", owner=b"GNU\0") + STRINGS
             + note(kf.RESOURCES, RESOURCE) + note(kf.DEFAULTS, words(53, 4, 42)))
    (tmp_path / "k.elf").write_bytes(kf.write(IMAGE, notes))

    succeed(*"launch k.elf --groups 1 --buffer out=8 --save out=out".split(), folder=tmp_path)
    assert (tmp_path / "out").read_bytes() == words(0, 42)


def with_note(kind, data):
    return kf.write(IMAGE, STRINGS + note(kind, data))


DAMAGED = {
    "not an ELF file": b"mov r0.x, 1\n",
    "for another machine": kf.write(IMAGE, machine=62),
    "a version of the kernel ABI": kf.write(IMAGE, version=2),
    "cut short": kf.write(IMAGE, STRINGS)[:-4],
    "fewer than its header says": kf.write(IMAGE[:-4]),
    "do not end in a zero": kf.write(IMAGE, note(kf.STRINGS, b"abcd")),
    "two notes of one type": kf.write(IMAGE, STRINGS * 2),
    "whole records": with_note(kf.RESOURCES, RESOURCE[:-4]),
    "shares its slot": with_note(kf.RESOURCES, RESOURCE * 2),
    "does not fit in its slot": with_note(kf.UNIFORMS, words(1, 0, 2, 1, 1, 53, 4092, 4, 0, 0)),
    "a uniform has a bad shape": with_note(
        kf.UNIFORMS, words(1, 0, 1, 1, 2**32 - 1, 53, 0, 0, 0, 0)),
    "a default value": with_note(kf.DEFAULTS, words(32, 0, 1)),
    "the push constants": with_note(kf.PUSH, words(4, 2**32 - 4)),
    "a label": with_note(kf.LABELS, words(5, 0)),
    "a named register": with_note(kf.NAMES, words(1) + operand(kf.PREDICATE, 16) + words(1, 0, 1)),
    "the source lines": with_note(kf.LINES, words(0, 1)),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_damage(tmp_path, message):
    (tmp_path / "k.elf").write_bytes(DAMAGED[message])
    result = gaston("dis", tmp_path / "k.elf")
    assert result.returncode == 1
    assert message in result.stderr


def test_a_bad_instruction_is_shown_among_the_good(tmp_path):
    (tmp_path / "k.elf").write_bytes(kf.write(kf.program([instruction(0x3FF), STORE])))
    listing = succeed("dis", tmp_path / "k.elf")
    assert "not a valid instruction; its opcode is 0x3ff" in listing
    assert "store buf0[4], c0.y" in listing


def test_saxpy(tmp_path):
    x, y = np.arange(2000, dtype=np.float32).reshape(2, -1)
    x.tofile(tmp_path / "x")
    y.tofile(tmp_path / "y")
    succeed("launch", BUILD / "kernels/saxpy.elf", "--strict", "--groups", 4, "--buffer", "x=x",
            "--buffer", "y=y", "--uniform", "a=2.5", "--save", "y=result", folder=tmp_path)
    assert (np.fromfile(tmp_path / "result", np.float32) == 2.5 * x + y).all()


@pytest.mark.parametrize("step", [0.025, 1e17])
def test_julia_is_black_only_inside_the_set(tmp_path, step):
    succeed("launch", BUILD / "kernels/julia.elf", "--strict", "--domain", "128x96",
            "--uniform", "origin=-1.6,1.2", "--uniform", f"step={step},{-step}",
            "--save", "picture=picture", folder=tmp_path)
    black = (np.fromfile(tmp_path / "picture", np.uint8).reshape(96, 128, 4)[..., :3] == 0).all(2)

    row, column = np.mgrid[:96, :128].astype(np.float32) * np.float32(step)
    x, y = column - 1.6, 1.2 - row
    inside = np.ones(x.shape, bool)
    with np.errstate(all="ignore"):
        for _ in range(256):
            inside &= x * x + y * y <= 4
            x, y = x * x - y * y - 0.8, 2 * x * y + 0.156
    assert (black == inside).all()
