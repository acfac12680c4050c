"""`gaston serve` with a QEMU of the user's own."""

import shlex
import subprocess

import pytest

from support import BUILD, GASTON
from support.machine import QEMU, Output


def test_the_printed_arguments_attach_the_gpu(tmp_path):
    if "vfio-user-pci" not in subprocess.check_output([QEMU, "-device", "help"], text=True):
        pytest.skip("this QEMU has no vfio-user; give QEMU=PATH of version 10.1 or later")

    with subprocess.Popen([GASTON, "serve", tmp_path / "a, b"], stdout=subprocess.PIPE) as server:
        try:
            line = [QEMU, *shlex.split(server.stdout.readline().decode()), "-nic", "none",
                    "-display", "none", "-serial", "stdio", "-cdrom", BUILD / "gaston.iso"]
            with subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as qemu:
                try:
                    Output(qemu.stdout.fileno()).expect(r"the DPVM \(\w+\) drew 1024x768")
                finally:
                    qemu.kill()
        finally:
            server.terminate()
