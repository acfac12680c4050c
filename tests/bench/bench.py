"""Races the GPU against lavapipe and PoCL. docs/performance.md gives the method.

With no options it measures everything, in a few minutes. One workload on our device alone:

    make bench BENCH='--workloads julia --contenders dpvm'
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path
import re
import sys

from contenders import CONTENDERS
import costs
from race import race
import report
from table import Table
from worker import BUILD, Failure
from workloads import WORKLOADS, Workload

PARTS = ["race", "first-launch", "threads", "work", "idle", "guest"]


def names_among(choices: list[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name.strip() for name in text.lower().split(",")]
        for name in names:
            if name not in choices:
                raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(choices)}")
        return [choice for choice in choices if choice in names]
    return parse


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)

    def add_list(option: str, choices: list[str], default: str) -> None:
        parser.add_argument(option, type=names_among(choices), metavar="A,B",
                            help=f"among {', '.join(choices)} (default: {default})")

    add_list("--workloads", [workload.name for workload in WORKLOADS], "all")
    add_list("--contenders", list(CONTENDERS), "all, but interp only on julia")
    add_list("--parts", PARTS, "all, or just race after either option above")
    parser.add_argument("--threads", type=positive, default=2, help="for everyone (default: 2)")
    parser.add_argument("--rounds", type=positive, default=7, help="of a race (default: 7)")
    parser.add_argument("--qemu", default="qemu-system-x86_64", help="for the guest part")
    parser.add_argument("--output", type=Path, default=BUILD / "bench", metavar="FOLDER",
                        help="for results.md and results.png (default: build/bench)")

    options = parser.parse_args()
    if not options.parts:
        options.parts = ["race"] if options.workloads or options.contenders else PARTS
    return options


def contenders_for(workload: Workload, options: argparse.Namespace) -> list[str]:
    usual = [name for name in CONTENDERS if name != "interp" or workload.name == "julia"]
    return options.contenders or usual


def run_races(workloads: list[Workload], options: argparse.Namespace) -> Iterator[Table | str]:
    races = [race(workload, contenders_for(workload, options), options.threads, options.rounds)
             for workload in workloads]
    races = [each for each in races if each.results]
    if not races:
        raise Failure("none of those contenders runs those workloads")

    yield "\n".join([*report.versions(races), ""])
    yield from (table(races) for table in (report.times, report.ratios, report.details))
    if with_peers := [each for each in races if each.faster_peer()]:
        report.chart(with_peers, options.threads, options.output / "results.png")


def measure(options: argparse.Namespace) -> Iterator[Table | str]:
    workloads = [workload for workload in WORKLOADS
                 if not options.workloads or workload.name in options.workloads]
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    yield f"{options.threads} threads on {processor[0]}, with {len(processor)} logical CPUs.\n"

    if "race" in options.parts:
        yield from run_races(workloads, options)
    if "first-launch" in options.parts:
        yield costs.first_launch(workloads, options.threads)
    if "threads" in options.parts:
        yield costs.thread_scaling(workloads)
    if "work" in options.parts:
        yield costs.work_scaling(workloads, options.threads)
    if "idle" in options.parts:
        yield costs.idling(workloads[0], options.threads)
    if "guest" in options.parts:
        yield costs.booted(options.qemu)


def main() -> None:
    options = parse_options()
    sections = []
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        for section in measure(options):
            if isinstance(section, str) or section.rows:
                sections.append(str(section))
                print(section, flush=True)
        (options.output / "results.md").write_text("\n".join(sections))
    except (Failure, OSError) as failure:
        sys.exit(f"bench: {failure}")
    print(f"Saved in {options.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
