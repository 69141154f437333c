"""Funnels, retention, sessions and flows: their speed, and their answers on two public logs."""

import csv
import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

import duckdb

from bench import shop_log
from bench.answers import Rows, difference, to_rows
from bench.client import serve
from bench.measure import median_time, run
from bench.peers import QUERIES
from bench.quern import Quern
from bench.report import Report, milliseconds
from bench.settings import Settings

DEFAULT_EVENTS = 10_000_000

# Runs `Events().METHOD(OPTIONS)`, and gives the result.
Analyse = Callable[[str, dict[str, object]], list[dict[str, Any]]]


def speed(settings: Settings, report: Report) -> None:
    """each analysis against DuckDB as loaded and a JavaScript reducer, warm"""
    data = settings.dataset("shop", shop_log.write_export, settings.events or DEFAULT_EVENTS)
    scripts = [path for path in settings.scripts("analysis_queries") if "." not in path.stem]
    funnel = (QUERIES / "funnel.sql").read_text().rstrip(";\n")
    columns = ["Quern ms", "Reducer ms", "DuckDB ms", "Ratio to reducer", "Ratio to DuckDB"]
    title = f"Analyses, {data.events:,} events, median of {settings.runs} runs"
    with (
        duckdb.connect(data.duckdb_loaded(), read_only=True) as connection,
        serve(data.quern()) as server,
        server.connect() as client,
    ):

        def fetch(sql: str) -> list[Any]:
            return connection.execute(Template(sql).safe_substitute(funnel=funnel)).fetchall()

        def ask(script: str) -> list[Any]:
            return list(json.loads(client.query(script)))

        report.table(title, ["Analysis", *columns, "Same answer"])
        for script in scripts:
            ways = [(ask, ".js"), (ask, ".reducer.js"), (fetch, ".sql")]
            (ours, answer), *others = (
                median_time(partial(way, script.with_suffix(suffix).read_text()), settings.runs)
                for way, suffix in ways
            )
            faults = [difference(to_rows(answer), to_rows(rows)) for _, rows in others]
            times = [milliseconds(time) for time in (ours, *(time for time, _ in others))]
            ratios = [f"{time / ours:.1f}" for time, _ in others]
            report.row(
                script.stem, *times, *ratios, report.check(script.stem, faults[0] or faults[1])
            )


def _funnel(analyse: Analyse, steps: list[str], window: float) -> Iterator[list[object]]:
    for entry in ("first", "best"):
        rows = analyse("funnel", {"steps": steps, "window": window, "entry": entry, "grace": 0})
        yield [f"{entry}_entry", *(row["users"] for row in rows)]


def _retention(analyse: Analyse) -> Iterator[list[object]]:
    for align in ("calendar", "rolling"):
        options = {"unit": "week", "periods": 12, "align": align, "cohort": "first"}
        modes = [analyse("retention", {**options, "mode": mode}) for mode in ("on", "on_or_after")]
        for on, after in zip(*modes, strict=True):
            yield [align, on["cohort"], on["period"], on["size"], on["users"], after["users"]]


def _sessions(analyse: Analyse) -> Iterator[list[object]]:
    for cut in (False, True):
        rows = analyse("sessions", {"splitAtMidnight": cut})
        single = sum(row["events"] == 1 for row in rows)
        yield [cut, len(rows), single, sum(row["end"] - row["start"] for row in rows)]


def _paths(analyse: Analyse, anchor: str) -> Iterator[list[object]]:
    for collapse in (False, True):
        for row in analyse("flows", {"anchor": anchor, "collapse": collapse}):
            yield [collapse, " > ".join(row["path"]), row["users"]]


def _analyse(quern: Quern, method: str, options: dict[str, object]) -> list[dict[str, Any]]:
    script = f"function main() {{ return Events().{method}({json.dumps(options)}); }}"
    return list(json.loads(run(quern.command("run", "-e", script))))


def _export(data: Path, log: str, target: Path) -> tuple[list[str], float]:
    """Writes the events that the known answers are about. Gives the funnel's steps and window."""
    with duckdb.connect(config={"file_search_path": str(data)}) as connection:
        connection.execute((data / f"expected/{log}/00_load.sql").read_text())
        events = connection.sql("SELECT uid, name, epoch_ms(t) AS ms, seq FROM ev ORDER BY seq")
        events.write_csv(str(target))
        *steps, window = connection.sql("SELECT s1, s2, s3, epoch_ms(win) FROM cfg").fetchall()[0]
    return steps, window


def _expected(path: Path) -> Rows:
    with path.open(newline="") as file:
        # That row is a shortcut which the file lists for contrast, and no kind of funnel.
        rows = (row for row in csv.DictReader(file) if row.get("mode") != "unordered_no_window")
        return to_rows(rows)


def known_answers(settings: Settings, report: Report) -> None:
    """the analyses on two public logs against known answers; needs --data"""
    if settings.data is None:
        raise SystemExit("answers needs --data DIR, with events/LOG.csv.gz and expected/LOG/")
    report.table("Analyses of public logs", ["Answer", "Rows", "Same answer"])
    for log in ("onboarding", "online_retail"):
        with tempfile.TemporaryDirectory() as folder:
            events = Path(folder, "events.csv")
            steps, window = _export(settings.data, log, events)
            quern = Quern(settings.quern, Path(folder, "store"))
            run(quern.command("import", events, "--event", "name", "--user", "uid", "--time", "ms"))
            analyse = partial(_analyse, quern)
            results = {
                "funnel": _funnel(analyse, steps, window),
                "retention": _retention(analyse),
                "sessions": _sessions(analyse),
                "paths": _paths(analyse, steps[0]),
            }
            for name, result in results.items():
                if (answer := settings.data / f"expected/{log}/{name}.csv").exists():
                    rows = to_rows(result)
                    same = report.check(f"{log}/{name}", difference(rows, _expected(answer)))
                    report.row(f"{log}/{name}", str(len(rows)), same)


MODES = {"analyses": speed, "answers": known_answers}
