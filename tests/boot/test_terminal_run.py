"""`gaston run` and `make debug` on a terminal, with no window system."""

import signal
import socket

from support import ROOT
from support.machine import QEMU, TIMEOUT, command
from support.terminal import Terminal

CTRL_C, CTRL_BRACKET = "\x03", "\x1d"
VNC_PASSWORD_ONLY = b"\x01\x02"  # one kind of authentication, and that is kind 2


def test_the_shell_is_on_the_terminal_and_the_screen_on_vnc():
    with Terminal(command("--boot-option", "shell", headless=False)) as terminal:
        port = terminal.expect(r"VNC at 127\.0\.0\.1:(\d+), with the password \w{8}")[1]
        with socket.create_connection(("127.0.0.1", int(port)), TIMEOUT) as viewer:
            stream = viewer.makefile("rb")
            viewer.sendall(stream.read(12))  # agree to its version
            assert stream.read(2) == VNC_PASSWORD_ONLY

        terminal.expect(r"gaston\$ ")
        assert terminal.modes() != terminal.initial_modes

        # Now that a line has been entered, Ctrl-C is the guest's.
        terminal.type("cat\rping\n")
        terminal.expect("ping")
        terminal.type("pong\r")
        terminal.expect(r"(?s)pong.*pong")  # the echo, and cat's copy
        terminal.type(CTRL_C)
        terminal.expect(r"gaston\$ ")

        terminal.type(CTRL_BRACKET)
        assert terminal.wait() == 0
        assert terminal.modes() == terminal.initial_modes


def test_ctrl_c_ends_a_run_that_nobody_has_typed_into():
    with Terminal(command(headless=False)) as terminal:
        terminal.expect("Gaston, booted")
        terminal.type(CTRL_C)
        assert terminal.wait() == -signal.SIGINT
        assert terminal.modes() == terminal.initial_modes


def test_make_debug_opens_gdb_with_source_and_ctrl_c_only_stops_the_guest():
    line = ["make", "debug", f"QEMU={QEMU}", "prepare=", f"ARGS=--timeout {TIMEOUT}"]
    with Terminal(line, cwd=ROOT) as terminal:
        terminal.expect(r"(?s)first register write.*end QEMU and the GPU too")
        terminal.expect(r"(?s)gpu_write\(gpu, DPVM_REG_RESET, 1\);.*\(gdb\) ")
        terminal.type("continue\r")
        terminal.expect("drew 1024x768")
        terminal.type(CTRL_C)
        terminal.expect(r"(?s)SIGINT.*\(gdb\) ")
        terminal.type("gpu read FENCE\r")
        terminal.expect(r"FENCE\[0\] = 0x1")
        terminal.type("quit\r")
        assert terminal.wait() in (0, -signal.SIGINT)  # make remembers the Ctrl-C


def test_qemus_monitor_can_have_the_keyboard():
    with Terminal(command("--stay", qemu_arguments=["-monitor", "stdio"])) as terminal:
        terminal.expect("Gaston, booted")
        terminal.type("info status\r")
        terminal.expect("VM status: running")
        terminal.type("quit\r")
        assert terminal.wait() == 0


def test_make_run_shows_a_command_over_vnc(tmp_path):
    line = ["make", "run", f"QEMU={QEMU}", "prepare=", "DISPLAY=", "WAYLAND_DISPLAY=",
            f"ARGS=--timeout {TIMEOUT} --screenshot '{tmp_path}/screen.png' --exec 'echo hello'"]
    with Terminal(line, cwd=ROOT) as terminal:
        terminal.expect(r"(?s)VNC at 127\.0\.0\.1.*hello")
        assert terminal.wait() == 0
