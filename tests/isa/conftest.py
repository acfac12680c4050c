"""Every test of the instruction set runs on each engine."""

import re

import pytest

from support.kernels import Gpu, needs_jit

ENGINES = ["interp", pytest.param("jit", marks=needs_jit)]


@pytest.fixture(params=ENGINES)
def gpu(request, tmp_path):
    runner = Gpu(tmp_path, request.param)
    yield runner

    words = set(re.findall(r"[%\w.]+", " ".join(runner.sources)))
    claimed = getattr(request.function, "covers", set())
    assert claimed <= words, "the test did not run all that it claims to cover"
