"""Runs the contenders on one workload, in turns, and checks what each of them computed."""

from contextlib import ExitStack
from dataclasses import dataclass
import statistics
import sys
import time

from contenders import CONTENDERS, PEERS, lavapipe, scalar
from worker import Failure, Form, Worker
from workloads import Job, Workload

TURN_MS = 50  # a turn has as many launches as start within this time
AUDITION_TURNS = 3
AUDITION_MS = 1000  # a slow contender takes fewer turns: none starts after it has used this much
ALLOWANCE_MS_PER_ROUND = 600
TOO_LONG_TO_REPEAT_MS = 10_000
SETTLE_SECONDS = 0.05  # OpenBLAS's threads spin for a while, and would slow the next contender


@dataclass
class Result:
    form: str
    description: str
    best: float
    median: float
    launches: int
    agreement: float


@dataclass
class Race:
    workload: Workload
    results: dict[str, Result]

    def faster_peer(self) -> float | None:
        return min((self.results[peer].best for peer in PEERS if peer in self.results),
                   default=None)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def warm_up(worker: Worker) -> None:
    """PoCL compiles again for its first large grid, so that launch must not count against it."""
    if not worker.times and worker.run() < TOO_LONG_TO_REPEAT_MS:
        worker.times.clear()


def take_turns(workers: list[Worker], rounds: int, allowance: float | None = None) -> None:
    allowance = allowance or rounds * ALLOWANCE_MS_PER_ROUND
    for worker in workers:
        warm_up(worker)

    for _ in range(rounds):
        for worker in workers:
            if sum(worker.times) < allowance:
                spent = 0.0
                while spent < TURN_MS:
                    spent += worker.run()
                time.sleep(SETTLE_SECONDS)


def audition(forms: list[Form], threads: int, stack: ExitStack) -> Worker:
    """Starts every form, and keeps the fastest."""
    workers = [stack.enter_context(Worker(form, threads)) for form in forms]
    if len(workers) == 1:
        return workers[0]

    take_turns(workers, AUDITION_TURNS, AUDITION_MS)
    winner, *losers = sorted(workers, key=lambda worker: worker.best)
    for worker in winner, *losers:
        progress(f"    {worker.form.name}: {worker.best:.1f} ms")
    for worker in losers:
        worker.close()
    return winner


def reference(workload: Workload, job: Job, threads: int) -> bytes:
    if job.expected:
        return job.expected().tobytes()

    trusted = lavapipe if job.scene else scalar
    with Worker(trusted(workload, job)[0], threads) as worker:
        worker.run()
        return worker.output()


def check(workload: Workload, name: str, output: bytes, expected: bytes) -> float:
    agreement = workload.agreement(output, expected)
    if agreement < workload.least_agreement:
        raise Failure(f"{name} got {workload.name} wrong: {agreement:.2%} of its output matches, "
                      f"and at least {workload.least_agreement:.2%} should")
    return agreement


def race(workload: Workload, contenders: list[str], threads: int, rounds: int) -> Race:
    job = workload.job(1)
    expected = reference(workload, job, threads)
    workers = {}

    with ExitStack() as stack:
        for name in contenders:
            if forms := CONTENDERS[name](workload, job):
                progress(f"{workload.name}: {name}")
                workers[name] = audition(forms, threads, stack)

        take_turns(list(workers.values()), rounds)
        results = {
            name: Result(worker.form.name, worker.description, worker.best,
                         statistics.median(worker.times), len(worker.times),
                         check(workload, name, worker.output(), expected))
            for name, worker in workers.items()}
    return Race(workload, results)
