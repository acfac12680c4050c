"""The measurements other than a race: compiling, scaling, idling, and the booted system."""

import re
import subprocess
import time

from contenders import CONTENDERS, dpvm
from race import check, progress, reference, take_turns
from table import Table, figure, verdict
from worker import BUILD, Failure, Worker
from workloads import Workload

FIRST_LAUNCH_TRIES = {"dpvm": 3, "lavapipe": 3, "pocl": 1}
SCALING_ROUNDS = 3
MORE_WORK = 10
MOST_SLOWDOWN = 11
MOST_MEBIBYTES = 150
IDLE_SECONDS = 2
MOST_LAUNCH_MICROSECONDS = 200
LEAST_FPS = {"julia --frames 300": 60, "mesh --frames 300": 30}
BOOT_SECONDS = 300


def first_launch(workloads: list[Workload], threads: int) -> Table:
    table = Table("Milliseconds for the first launch",
                  ["Workload", "DPVM", "lavapipe", "PoCL", "Target"])
    for workload in workloads:
        progress(f"{workload.name}: first launch")
        job = workload.job(1)
        times: dict[str, list[float]] = {name: [] for name in FIRST_LAUNCH_TRIES}

        for attempt in range(max(FIRST_LAUNCH_TRIES.values())):
            for name, tries in FIRST_LAUNCH_TRIES.items():
                if attempt < tries and (forms := CONTENDERS[name](workload, job)):
                    with Worker(forms[0], threads) as worker:
                        times[name].append(worker.first_launch)

        table.add(workload.name, *(figure(min(each)) if each else "" for each in times.values()),
                  verdict("lavapipe's", min(times["dpvm"]) <= min(times["lavapipe"])))
    return table


def thread_scaling(workloads: list[Workload]) -> Table:
    table = Table("One thread against two", ["Workload", "1 thread, ms", "2 threads, ms", "Gain"])
    for workload in workloads:
        progress(f"{workload.name}: threads")
        form, = dpvm(workload, workload.job(1))
        with Worker(form, 1) as one, Worker(form, 2) as two:
            take_turns([one, two], SCALING_ROUNDS)
        table.add(workload.name, figure(one.best), figure(two.best), figure(one.best / two.best))
    return table


def work_scaling(workloads: list[Workload], threads: int) -> Table:
    table = Table("Ten times the work", [
        "Workload", "1x, ms", "10x, ms", "Ratio", "Target",
        "1x, MiB beyond buffers", "10x, MiB beyond buffers", "Target"])
    for workload in workloads:
        progress(f"{workload.name}: ten times the work")
        forms = [dpvm(workload, workload.job(work))[0] for work in (1, MORE_WORK)]
        with Worker(forms[0], threads) as small, Worker(forms[1], threads) as large:
            take_turns([small, large], SCALING_ROUNDS + 2)
            memory = [worker.mebibytes_beyond_buffers() for worker in (small, large)]
            check(workload, "dpvm", large.output(), reference(workload, forms[1].job, threads))

        ratio = large.best / small.best
        table.add(workload.name, figure(small.best), figure(large.best), figure(ratio),
                  verdict(f"{MOST_SLOWDOWN}", ratio <= MOST_SLOWDOWN), *map(figure, memory),
                  verdict(f"{MOST_MEBIBYTES}", max(memory) < MOST_MEBIBYTES))
    return table


def idling(workload: Workload, threads: int) -> Table:
    progress("idling")
    with Worker(dpvm(workload, workload.job(1))[0], threads) as worker:
        worker.run()
        time.sleep(0.1)
        before = worker.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        used = worker.cpu_seconds() - before

    table = Table("Idle", ["Measurement", "Result", "Target"])
    table.add(f"CPU time in {IDLE_SECONDS} s with no work", f"{used * 1000:.0f} ms",
              verdict("none", used == 0))
    return table


def guest_figure(qemu: str, line: str, name: str) -> float:
    """Boots, runs a command line, and returns what it printed as NAME=."""
    progress(f"in the guest: {line}")
    boot = subprocess.run(
        [BUILD / "gaston", "run", "--headless", "--qemu", qemu, "--timeout", str(BOOT_SECONDS),
         "--exec", line], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    found = re.search(rf"\b{name}=([\d.]+)", boot.stdout)
    if boot.returncode != 0 or not found:
        raise Failure(f"`{line}` failed in the guest:\n{boot.stdout}{boot.stderr}")
    return float(found[1])


def booted(qemu: str) -> Table:
    latency = guest_figure(qemu, "gpuping 5000", "median_us")

    table = Table("In the booted system, under TCG", ["Measurement", "Result", "Target"])
    table.add("An empty launch, median", f"{figure(latency)} µs",
              verdict(f"{MOST_LAUNCH_MICROSECONDS}", latency < MOST_LAUNCH_MICROSECONDS))

    for line, least in LEAST_FPS.items():
        fps = guest_figure(qemu, line, "fps")
        table.add(f"`{line}`", f"{figure(fps)} frames a second", verdict(f"{least}", fps >= least))
    return table
