"""Scripts in the many styles that people write, on a log with 2,000 sparse properties."""

import json
from functools import partial
from pathlib import Path

from bench import sparse_log
from bench.dataset import SOURCES, Dataset, cached
from bench.measure import children_cpu, median_time, run
from bench.quern import NO_EVENTS
from bench.report import Report
from bench.settings import Settings

DEFAULT_EVENTS = 2_000_000
TARGET_NS = 100


def _parse(output: bytes) -> object:
    """Drops the last digits of fractions, which the order of a sum may move."""
    return json.loads(output, parse_float=lambda text: f"{float(text):.9g}")


def _own_seconds(small: Dataset, script: Path) -> float:
    """What the script's callbacks take in plain Node, on objects that are already built."""

    def records(source: str) -> Path:
        query = f"function main() {{ return {source}(); }}"
        command = small.quern().command("run", "-e", query)
        return cached(small.folder / f"{source}.json", lambda path: path.write_bytes(run(command)))

    return float(
        run(["node", SOURCES / "own_time.mjs", script, *map(records, ["Events", "People"])])
    )


def styles(settings: Settings, report: Report) -> None:
    """processor time for each event of 30 other scripts, checked against --no-optimize"""
    events = settings.events or DEFAULT_EVENTS
    # Whole events are slow to build, so --no-optimize gets a log a tenth of the size.
    few = events // 10
    large_log, small_log = (
        settings.dataset("sparse", sparse_log.write_export, size) for size in (events, few)
    )
    quern, small = large_log.quern(), small_log.quern()
    empty = partial(run, quern.command("run", "-e", NO_EVENTS))
    start_up, _ = median_time(empty, settings.runs, children_cpu)
    title = f"Styles, {events:,} events, processor ns an event after a start-up of "
    columns = [
        "Script",
        "Optimised",
        "Own",
        "Unoptimised",
        "Result KB",
        "Same answer",
        "Paths".ljust(37),
    ]
    report.table(f"{title}{start_up * 1000:.0f} ms", columns)
    for script in settings.scripts("style_queries"):
        action = partial(run, quern.command("run", script))
        fast, output = median_time(action, settings.runs, children_cpu)
        before = children_cpu()
        oracle = run(small.command("run", script, "--no-optimize"))
        literal = children_cpu() - before
        same = _parse(run(small.command("run", script))) == _parse(oracle)
        cost = (fast - start_up) / events * 1e9
        report.row(
            script.stem,
            f"{cost:,.0f}",
            f"{_own_seconds(small_log, script) / few * 1e9:,.0f}" if cost > TARGET_NS else "",
            f"{(literal - start_up) / few * 1e9:,.0f}",
            f"{len(output) / 1000:,.1f}",
            report.check(script.stem, None if same else "--no-optimize gives another result"),
            ", ".join(quern.paths(script)),
        )


MODES = {"styles": styles}
