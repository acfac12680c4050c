"""When the JIT compiles, and when it leaves a program to the interpreter."""

import pytest

from support.kernels import Gpu, assemble, gaston, needs_jit

pytestmark = needs_jit

SQUARES = "mov r0.x, %id.x \n .repeat {} \n mad.i r0.x, r0.x, r0.x, %id.x \n .endrepeat"


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    monkeypatch.setenv("GASTON_JIT_DUMP", str(tmp_path))
    return Gpu(tmp_path, "jit")


def compiled(gpu):
    return len(list(gpu.folder.glob("*.ll")))


def squares(count):
    values = range(32)
    for _ in range(count):
        values = [(value * value + lane) % 2**32 for lane, value in enumerate(values)]
    return values


def test_a_program_is_compiled_once(gpu):
    assert gpu.each_thread(SQUARES.format(3), "--repeat", 5) == squares(3)
    assert "(JIT, " in gpu.printed
    assert compiled(gpu) == 1


@pytest.mark.parametrize("count", [2000, 8000, 20000], ids=["block", "nodes", "instructions"])
def test_a_program_that_is_too_large_still_runs(gpu, count):
    assert gpu.each_thread(SQUARES.format(count)) == squares(count)
    assert compiled(gpu) == 0


def test_a_long_formula_is_emitted_once_for_all_vectors(gpu):
    values = range(32)
    for _ in range(400):
        values = [(value * value + 3) % 2**32 for value in values]

    source = "mov r0.x, %id.x \n .repeat 400 \n mad.i r0.x, r0.x, r0.x, 3 \n .endrepeat"
    assert gpu.each_thread(source) == values
    assert (gpu.folder / "1.ll").read_text().count(" mul <") < 2 * 400


def test_a_process_may_exit_while_the_jit_compiles(tmp_path):
    assemble(tmp_path, "loop\n" + SQUARES.format(300) + "\n store buf0[r0.x], r0.x \n endloop")

    for milliseconds in (2, 4, 6, 8, 10, 15, 20, 30):
        result = gaston("launch", "k.elf", "--groups", 1, "--buffer", "buf0=4",
                        "--timeout", milliseconds / 1000, folder=tmp_path)
        assert result.returncode == 1 and "still running" in result.stderr
