"""QEMU's monitor, over a QMP socket of our own.

gdb's `monitor` cannot serve: on a local socket it deadlocks after a few hundred lines, because
QEMU reads none of gdb's acknowledgements while it prints.
"""

import json
from typing import Any, TextIO

import gdb

from .command import command, connect


class Monitor:
    stream: TextIO

    def connect(self, path: str) -> None:
        self.stream = connect(path)
        self.execute("qmp_capabilities", {})

    def execute(self, name: str, arguments: dict[str, str]) -> Any:
        try:
            request = json.dumps({"execute": name, "arguments": arguments})
            print(request, file=self.stream, flush=True)
            while True:
                answer = json.loads(self.stream.readline())
                if "error" in answer:
                    raise gdb.GdbError(answer["error"]["desc"])
                if "return" in answer:
                    return answer["return"]
        except (OSError, ValueError):
            raise gdb.GdbError("QEMU has ended.") from None

    def __call__(self, line: str) -> str:
        text = self.execute("human-monitor-command", {"command-line": line})
        return str(text).replace("\r\n", "\n")


monitor = Monitor()


def ask(line: str) -> None:
    """Send a command, such as `info tlb`, to QEMU's monitor."""
    print(monitor(line), end="")


def add_commands() -> None:
    command("monitor", ask)
