"""A command on a terminal of its own, for tests of what a person at a keyboard sees."""

import fcntl
import os
import subprocess
import termios

from support.machine import TIMEOUT, Output


class Terminal:
    """Runs with no window system."""

    def __init__(self, line, cwd=None):
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "MAKEFLAGS")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}

        self.keyboard, self.device = os.openpty()
        self.initial_modes = self.modes()
        self.process = subprocess.Popen(
            line, stdin=self.device, stdout=self.device, stderr=self.device, cwd=cwd,
            env={**environment, "TERM": "dumb"}, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        self.output = Output(self.keyboard)
        self.expect = self.output.expect

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        os.close(self.device)
        self.output.finish()
        os.close(self.keyboard)

    def modes(self):
        return termios.tcgetattr(self.keyboard)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def wait(self):
        return self.process.wait(TIMEOUT)
