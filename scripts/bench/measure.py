"""Measure whole processes."""

import os
import shlex
import shutil
import signal
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, STDOUT, Popen, TimeoutExpired
from tempfile import TemporaryFile

HYPERWORDS = shlex.join([sys.executable, "-m", "hyperwords"])
PYTHON = shlex.quote(sys.executable)
SPARE_DISK = 3 * 2**30

_HERE = Path(__file__).resolve().parent
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    memory: int  # The peak of the largest process.
    disk: int  # The most that free space fell by, which counts unlinked scratch files, and other programs' files.
    output: str
    problem: str  # Empty if it ran to its end.

    @property
    def compiled(self) -> bool:
        return "compiling kernels" in self.output


def measure(
    command: str,
    folder: Path,
    variables: Mapping[str, str] | None = None,
    *,
    spare_disk: int = 0,
    time_limit: float = float("inf"),
) -> Run:
    """Run a shell command in `folder`. It is stopped if free space falls to `spare_disk`, or at the time limit."""
    environment = {**os.environ, "PYTHONPATH": str(_HERE.parents[1]), **(variables or {})}
    free = least_free = shutil.disk_usage(folder).free
    deadline, problem = time.monotonic() + time_limit, ""
    with TemporaryFile() as report, TemporaryFile() as log:
        child = Popen(
            [sys.executable, "-I", "-S", _HERE / "stopwatch.py", str(report.fileno()), command],
            cwd=folder,
            env=environment,
            stdin=DEVNULL,
            stdout=log,
            stderr=STDOUT,
            pass_fds=[report.fileno()],
            process_group=0,
        )
        try:
            while not problem and not _ends_soon(child):
                least_free = min(least_free, shutil.disk_usage(folder).free)
                if least_free < spare_disk:
                    problem = "stopped before the disk was full"
                elif time.monotonic() > deadline:
                    problem = "stopped at the time limit"
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGTERM)
                child.wait()
        least_free = min(least_free, shutil.disk_usage(folder).free)
        report.seek(0)
        log.seek(0)
        code, seconds, cpu_seconds, memory = map(float, report.read().split())
        output = log.read().decode(errors="replace")
    if code and not problem:
        last_words = output.replace("\033[K", "").strip().splitlines()[-1:]
        problem = ": ".join([f"failed with exit code {code:.0f}", *last_words])
    return Run(seconds, cpu_seconds, int(memory), free - least_free, output, problem if code else "")


def _ends_soon(child: Popen[bytes]) -> bool:
    with suppress(TimeoutExpired):
        child.wait(_POLL_SECONDS)
    return child.returncode is not None
