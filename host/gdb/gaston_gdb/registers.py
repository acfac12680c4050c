"""gpu regs, gpu read, gpu write, gpu fault and gpu context."""

import re

import gdb

from .command import command, number
from .device import Place, gpu
from .spec import Register, spec

REGISTER_MASK = 2**32 - 1

last_shown: dict[int, int] = {}  # by offset


def show(place: Place) -> None:
    value = gpu.peek(place.register.name, place.context)
    before = last_shown.get(place.offset, value)
    last_shown[place.offset] = value

    line = f"{'*' if value != before else ' '} {place.offset:04x}  {str(place):18} {value:#010x}"
    notes = [place.register.decode(value), f"(was {before:#x})" if value != before else ""]
    print("  ".join(filter(None, [line, *notes])))


def regs(context: str = "") -> None:
    """Show the registers of the device and of one context.

    A star marks each that has changed since it was last shown. Write-only ones are left out.
    """
    chosen = gpu.checked(number(context)) if context else gpu.context
    for register in spec.registers.values():
        if register.access != "w":
            show(Place(register, chosen))


def read(register: str) -> None:
    """Show one register, such as STATUS or FENCE[1], and say what it means."""
    place = gpu.find(register)
    if place.register.access == "w":
        print(f"{place} is write-only.")
    else:
        value = gpu.peek(place.register.name, place.context)
        fields = place.register.decode(value)
        print(f"{place} = {value:#x}" + (f" ({fields})" if fields else ""))
    print(f"  {place.register.meaning}")


def evaluate(register: Register, text: str) -> int:
    """A C expression, in which the register's one-bit fields stand for their masks."""
    masks = {field.name: 1 << field.shift for field in register.fields if field.bits == 1}
    expression = re.sub(r"\w+", lambda word: str(masks.get(word[0].upper(), word[0])), text)

    value = int(gdb.parse_and_eval(expression))
    if not -2**31 <= value <= REGISTER_MASK:
        raise gdb.GdbError(f"{value:#x} does not fit in a register's 32 bits.")
    return value & REGISTER_MASK


def write(register: str, value: str) -> None:
    """Write a register as the driver would, and say what the device did.

    The value is a C expression, and may name fields: gpu write CONTROL RING_ENABLE | TRANSLATE
    """
    place = gpu.find(register)
    mark = gpu.mark()
    gpu.ask("write", place.offset, evaluate(place.register, value))
    gpu.report(mark)


def fault() -> None:
    """Explain the fault of each context that has one."""
    faulted = gpu.contexts_where("STATE", "FAULTED")
    for context in faulted:
        print(f"context {context} {gpu.ask('fault', context)}")
    if faulted:
        return

    # A driver clears the registers as it recovers, but the trace remembers.
    print("No context is faulted.")
    for line in [line for line in gpu.lines_since(0) if line.startswith("fault[")][-1:]:
        print(f"The last fault, since cleared, was: {line}")


def choose_context(context: str = "") -> None:
    """Choose the context that the other commands are about: a number, or `auto`.

    `auto`, as at first, takes the first that is faulted, or else busy, or else enabled.
    """
    if context:
        gpu.chosen_context = None if context == "auto" else gpu.checked(number(context))
    enabled = ", ".join(map(str, gpu.contexts_where("CONTROL", "RING_ENABLE")))
    print(f"Commands are about context {gpu.context}. Enabled: {enabled or 'none'}.")


def names() -> list[str]:
    return list(spec.registers)


def add_commands() -> None:
    command("gpu regs", regs)
    command("gpu read", read, names)
    command("gpu write", write, names)
    command("gpu fault", fault)
    command("gpu context", choose_context)
