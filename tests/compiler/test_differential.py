"""A slice of `make differential`."""

import pytest

from compiler import differential, front_end, generator


@pytest.mark.parametrize("seed", range(12))
def test_a_random_program_agrees_with_lavapipe(seed):
    assert differential.compare(seed, ["interp"]) is None


def test_a_difference_is_noticed(monkeypatch):
    wrong = front_end.glslang(generator.Program(0).source.replace("hash * 31u", "hash * 37u"))
    monkeypatch.setattr(front_end, "optimized", lambda _, real=front_end.optimized: real(wrong))

    assert "on lavapipe" in differential.compare(0, ["interp"])
