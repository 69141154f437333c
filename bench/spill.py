"""Shuffles that are ten times the size of --memory, beside the same ones with enough memory."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from bench.measure import Command, peak_memory
from bench.report import Report, megabytes
from bench.settings import Settings

MEMORY = 160 << 20


def _run(command: Command) -> tuple[float, int]:
    start = time.perf_counter()
    peak = peak_memory(command)
    return time.perf_counter() - start, peak


def _measure(settings: Settings, script: Path, folder: Path, report: Report) -> None:
    stats, ample, tight = folder / "stats", folder / "ample.json", folder / "tight.json"
    command: Command = [settings.quern, "run", script, "--stats", stats, "--temp-dir", folder]
    ample_seconds, _ = _run([*command, "-o", ample])
    seconds, peak = _run([*command, "-o", tight, "--memory", str(MEMORY)])
    shuffled = json.loads(stats.read_text())["stages"][0]["bytes_out"]
    same = ample.read_bytes() == tight.read_bytes()
    report.row(
        script.stem,
        megabytes(shuffled),
        megabytes(peak),
        f"{ample_seconds:.1f}",
        f"{seconds:.1f}",
        f"{seconds / ample_seconds:.2f}",
        report.check(script.stem, None if same else "the results differ"),
    )


def spill(settings: Settings, report: Report) -> None:
    """shuffles of ten times --memory, beside the same with enough"""
    report.table(
        f"Spill, with --memory of {megabytes(MEMORY)} MB",
        ["Job", "Shuffled MB", "Peak MB", "Enough s", "Spilling s", "Ratio", "Same answer"],
    )
    settings.dir.mkdir(parents=True, exist_ok=True)
    for script in settings.scripts("spill_jobs"):
        with tempfile.TemporaryDirectory(dir=settings.dir) as folder:
            try:
                _measure(settings, script, Path(folder), report)
            except subprocess.CalledProcessError:
                report.check(script.stem, "the job failed")


MODES = {"spill": spill}
