"""Assembles kernels and launches them with the `gaston` command."""

import subprocess

import numpy as np
import pytest

from support import BUILD, GASTON

needs_jit = pytest.mark.skipif((BUILD / "llvm" / "no").exists(), reason="built without LLVM")


def gaston(*arguments, folder=None):
    return subprocess.run([GASTON, *map(str, arguments)], cwd=folder, capture_output=True,
                          text=True, errors="replace", timeout=120)


def succeed(*arguments, folder=None):
    result = gaston(*arguments, folder=folder)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assemble(folder, source, *options):
    """Turns text or bytes into folder/k.elf, and returns the file's bytes."""
    (folder / "k.s").write_bytes(source.encode() if isinstance(source, str) else source)
    succeed("as", "k.s", "-o", "k.elf", *options, folder=folder)
    return (folder / "k.elf").read_bytes()


def draw(folder, sources, *options):
    """Draws with programs that become 0.elf, 1.elf... Returns o0's bytes, and what was printed."""
    names = [f"{number}.elf" for number in range(len(sources))]
    for name, source in zip(names, sources):
        (folder / name).write_bytes(assemble(folder, source))
    printed = succeed("launch", *names, *options, "--save", "o0=o0.out", folder=folder)
    return np.fromfile(folder / "o0.out", np.uint8), printed


class Gpu:
    """Runs assembly on one engine. Resources go by their default names, such as buf0 or img1."""

    def __init__(self, folder, engine):
        self.folder = folder
        self.engine = engine
        self.sources = []

    def run(self, source, *options, save=(), **resources):
        """A buffer is an array or a count of zero words. A surface is (array or None, "WxH:...").

        Returns the words of each resource in `save`, or its bytes if they are not whole words.
        """
        self.sources.append(source)
        assemble(self.folder, source)

        arguments = ["launch", "k.elf", "--engine", self.engine, *options]
        if "--domain" not in options and "--groups" not in options:
            arguments += ["--groups", 1]
        for name, value in resources.items():
            arguments += self.bind(name, value)
        for name in save:
            arguments += ["--save", f"{name}={name}.out"]
        self.printed = succeed(*arguments, folder=self.folder)

        saved = [np.fromfile(self.folder / f"{name}.out", np.uint8) for name in save]
        return [data.view(np.uint32) if data.size % 4 == 0 else data for data in saved]

    def bind(self, name, value):
        if isinstance(value, int):
            return ["--buffer", f"{name}={4 * value}"]

        data, shape = value if isinstance(value, tuple) else (value, None)
        if data is None:
            return ["--image", f"{name}={shape}"]
        data.tofile(self.folder / f"{name}.in")
        if shape:
            return ["--image", f"{name}={name}.in:{shape}"]
        return ["--buffer", f"{name}={name}.in"]

    def each_thread(self, source, *options, threads=32, **resources):
        """Runs one group, and returns the r0.x that each thread ends with, or 0 if it exits."""
        epilogue = "\n shl r9.w, %index, 2 \n store buf15[r9.w], r0.x"
        words, = self.run(f".group {threads}\n{source}{epilogue}", *options, save=["buf15"],
                          buf15=threads, **resources)
        return words.tolist()
