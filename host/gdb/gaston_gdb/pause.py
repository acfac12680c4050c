"""gpu pause, gpu next and gpu resume: the command processor, one command at a time."""

import gdb

from .command import command
from .device import gpu
from .memory import Ring, commands, next_offset

NO_PAUSE = 2**32 - 1  # DPVM_NO_PAUSE


def pause() -> None:
    """Hold the command processor before its next command. The driver's time-outs stop too."""
    gpu.ask("allow", 0)
    print("The GPU is paused. `gpu next` lets it take one command, and `gpu resume` all of them.")


def progress(contexts: list[int]) -> list[tuple[int, int, int]]:
    return [(gpu.peek("COMMANDS_DONE", each), gpu.peek("RING_HEAD", each),
             gpu.peek("FAULT_CODE", each)) for each in contexts]


def show_next_command(context: int) -> None:
    ring = Ring(context)
    wanted = next_offset(ring)
    for offset, text in commands(context, ring[ring.head]):
        if offset == wanted:
            print(f"next: +{offset:#04x}  {text}")
            return


def take_one() -> None:
    """Let the paused command processor take one command, and say what it did."""
    if not gpu.paused:
        raise gdb.GdbError("The GPU is not paused; use `gpu pause` before the doorbell is rung.")
    busy = gpu.contexts_with_work()
    if not busy:
        raise gdb.GdbError("No command is waiting. Try `gpu break DOORBELL` and `continue`.")

    mark, before = gpu.mark(), progress(busy)
    try:
        gpu.ask("allow", 1)
        finished = gpu.wait_until(lambda: progress(busy) != before)
    finally:
        gpu.ask("allow", 0)

    gpu.report(mark)
    if not finished:
        print("  (that command has not finished yet)")
    elif gpu.context in gpu.contexts_with_work():
        show_next_command(gpu.context)


def resume() -> None:
    """Let the command processor run freely again, and say what it did."""
    mark = gpu.mark()
    gpu.ask("allow", NO_PAUSE)
    gpu.report(mark)
    print("The GPU is running freely.")


def add_commands() -> None:
    command("gpu pause", pause)
    command("gpu next", take_one)
    command("gpu resume", resume)
