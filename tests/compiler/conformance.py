"""`make conformance`: piglit's compute tests, taken from the distribution's package."""

import argparse
import collections
import concurrent.futures
import functools
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from compiler.devices import GpuError, engines
from compiler.front_end import Refused
from compiler.shader_test import Failed, Skipped, run_test
from support import BUILD

TESTS = BUILD / "piglit"
GENERATED = "glsl-4.30/execution/built-in-functions"

# Each of these must fail once an expected value is changed.
SPOILED = [
    (f"{GENERATED}/cs-op-add-int-int", r"(uniform int expected) \S+", r"\1 12345"),
    (f"{GENERATED}/cs-sin-vec2", r"(uniform vec2 expected) \S+", r"\1 0.5"),
    ("arb_compute_shader/execution/basic-global-id", "== 343", "== 344"),
    ("glsl-4.50/execution/glsl-idiv-const-opt", r"(probe ssbo .*==) 0", r"\1 1"),
]


def extract(package, folder):
    """Keeps the few megabytes of compute tests out of two gigabytes."""
    command = ["dpkg-deb", "--fsys-tarfile", package]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as unpack:
        with tarfile.open(fileobj=unpack.stdout, mode="r|") as archive:
            for member in archive:
                name = re.search(r"/spec/([\w.+/-]+\.shader_test)$", member.name)
                if not name or not member.isfile() or ".." in name[1]:
                    continue

                text = archive.extractfile(member).read()
                if b"[compute shader]" in text:
                    (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
                    (folder / name[1]).write_bytes(text)
        unpack.stdout.read()
    if unpack.returncode != 0:
        sys.exit("cannot unpack piglit")


def fetch():
    with tempfile.TemporaryDirectory(dir=BUILD) as name:
        if subprocess.run(["apt-get", "download", "piglit"], cwd=name).returncode != 0:
            sys.exit("cannot download piglit; does `apt-get update` help?")
        extract(next(Path(name).glob("*.deb")), Path(name, "tests"))
        Path(name, "tests").rename(TESTS)


def judge(text, chosen):
    try:
        run_test(text, chosen)
    except Skipped as reason:
        return "skipped", str(reason)
    except (Failed, Refused, GpuError) as reason:
        return "failed", str(reason)
    return "passed", ""


def read(name):
    return (TESTS / f"{name}.shader_test").read_text(errors="replace")


def count_missed_spoilers(chosen):
    missed = 0
    for name, pattern, replacement in SPOILED:
        outcome, reason = judge(re.sub(pattern, replacement, read(name), count=1), chosen)
        if outcome != "failed" or "probe" not in reason:
            print(f"FAILED {name}: no probe noticed a spoiled expected value")
            missed += 1
    print(f"{len(SPOILED) - missed} of {len(SPOILED)} tests failed as they should when spoiled")
    return missed


def report(results):
    skips = collections.defaultdict(list)
    for name, (outcome, reason) in results.items():
        if outcome == "skipped":
            skips[reason].append(name)
        elif outcome == "failed":
            print(f"FAILED {name}: {reason}")

    for reason, names in sorted(skips.items()):
        print(f"skipped {len(names):3}: {reason}" + (f" ({names[0]})" if len(names) == 1 else ""))

    listing = BUILD / "conformance.txt"
    listing.write_text("".join(f"{outcome} {name} {reason}".strip() + "\n"
                               for name, (outcome, reason) in results.items()))
    generated = [outcome for name, (outcome, _) in results.items() if name.startswith(GENERATED)]
    print(f"{generated.count('passed')} of {len(generated)} generated GLSL 4.30 tests passed; "
          f"{listing} lists every test")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", choices=["interp", "jit", "both"], default="interp")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("pattern", nargs="?", default="", help="run the tests whose names match")
    options = parser.parse_args()
    chosen = engines(options.engine)

    if not TESTS.exists():
        fetch()
    names = [str(path.relative_to(TESTS).with_suffix("")) for path in TESTS.rglob("*.shader_test")]
    names = sorted(name for name in names if re.search(options.pattern, name))

    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(functools.partial(judge, chosen=chosen), map(read, names), chunksize=8)
        results = dict(zip(names, outcomes))

    report(results)
    missed = count_missed_spoilers(chosen)
    totals = collections.Counter(outcome for outcome, _ in results.values())
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or missed or not totals["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
