"""Clocks and memory gauges."""

import contextlib
import re
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

Command = Sequence[str | Path]
Result = TypeVar("Result")


def run(command: Command) -> bytes:
    """The standard output of a command that must succeed."""
    return subprocess.run(command, capture_output=True, check=True).stdout


def children_cpu() -> float:
    """A clock of the processor time of every finished descendant."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(action: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    action()
    return clock() - start


def median_time(
    action: Callable[[], Result], runs: int, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Result]:
    """The median seconds of `runs` runs, and the result of the warm-up run before them."""
    result = action()
    return statistics.median(seconds(action, clock) for _ in range(runs)), result


def unmapped_bytes(pid: str) -> int:
    """Resident memory that no file backs, in a process and its descendants."""
    process = Path("/proc", pid)
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        sizes = re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", (process / "status").read_text())
        children = " ".join(path.read_text() for path in process.glob("task/*/children"))
        return 1024 * sum(map(int, sizes)) + sum(map(unmapped_bytes, children.split()))
    return 0


def peak_memory(command: Command) -> int:
    """The most bytes that a command's processes hold at once, other than mapped files."""
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, unmapped_bytes(str(process.pid)))
            time.sleep(0.002)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def disk_bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
