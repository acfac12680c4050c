"""Talks to one worker process. worker.c is the other end."""

from dataclasses import dataclass
import os
from pathlib import Path
import subprocess
import tempfile

from workloads import Job

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"


class Failure(Exception):
    pass


@dataclass
class Form:
    """One way for a contender to run a job."""
    name: str
    program: str  # in build/bench/
    kernel: str
    job: Job
    options: str = ""


def environment(threads: int) -> dict[str, str]:
    """The same threads for everyone, and no compiled kernels kept on disk from an earlier run."""
    # Settings such as OPENBLAS_CORETYPE would hold that library to slower code.
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith("OPENBLAS_")}
    counts = "LP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT"
    caches = {"MESA_SHADER_CACHE_DISABLE": "true", "POCL_KERNEL_CACHE": "0",
              "POCL_CACHE_DIR": str(BUILD / "bench/pocl")}
    return inherited | dict.fromkeys(counts, str(threads)) | caches


class Worker:
    """A process that has compiled its kernel, and waits. It ends when its input is closed."""

    def __init__(self, form: Form, threads: int) -> None:
        self.form = form
        self.times: list[float] = []
        job = form.job

        with tempfile.TemporaryDirectory(prefix="gaston-bench-") as folder:
            files = [Path(folder, str(i)) for i in range(1 + len(job.inputs))]
            for file, data in zip(files, [job.push, *(array.tobytes() for array in job.inputs)]):
                file.write_bytes(data)

            line = [BUILD / "bench" / form.program, form.kernel, form.options, threads, *job.groups,
                    files[0], job.output_bytes, *files[1:]]
            self.process = subprocess.Popen(
                [str(word) for word in line], cwd=ROOT, env=environment(threads),
                stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            self.description = self._ask(b"").decode().strip()
            self.first_launch = float(self._ask(b""))

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.process.returncode is None:
            self.process.communicate()

    def _ask(self, request: bytes, size: int = 0) -> bytes:
        """The answer is that many bytes, or else a line."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(request)
        self.process.stdin.flush()
        answer = self.process.stdout.read(size) if size else self.process.stdout.readline()
        if len(answer) < max(size, 1):
            raise Failure(f"{self.form.program} stopped while running {self.form.kernel}")
        return answer

    def run(self) -> float:
        """Launches the kernel once, and returns the milliseconds."""
        self.times.append(float(self._ask(b"r")))
        return self.times[-1]

    def output(self) -> bytes:
        return self._ask(b"o", self.form.job.output_bytes)

    @property
    def best(self) -> float:
        return min(self.times)

    def mebibytes_beyond_buffers(self) -> float:
        """The most memory that the process ever had resident, its libraries included."""
        status = Path(f"/proc/{self.process.pid}/status").read_text().split()
        peak = int(status[status.index("VmHWM:") + 1]) * 1024
        job = self.form.job
        return (peak - job.output_bytes - sum(array.nbytes for array in job.inputs)) / (1 << 20)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = fields[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
