"""A large result written to a file, beside DuckDB's COPY from a table of the same events."""

import tempfile
from functools import partial
from pathlib import Path

import duckdb

from bench.dataset import DUCKDB, cached
from bench.measure import Command, median_time, run
from bench.report import Report, megabytes, milliseconds
from bench.settings import Settings
from bench.shape_data import SHAPES, Log
from bench.shapes import SCRIPTS

ROWS = 1_000_000
# For each script, the same in SQL, and the name of its column of amounts.
RESULTS = {
    "million_rows": ("distinct_id, event, epoch_ms(time), amount, page", "amount"),
    "million_events": ("*", "properties.amount"),
}
OPTIONS = {"csv": "", "parquet": "(COMPRESSION zstd)"}


def _write(command: Command, path: Path) -> None:
    path.unlink(missing_ok=True)
    run(command)


def _totals(path: Path, amount: str) -> object:
    return duckdb.sql(f"""SELECT count(*), sum("{amount}"::DECIMAL) FROM '{path}'""").fetchone()


def output(settings: Settings, report: Report) -> None:
    """a million rows written as CSV and as Parquet, beside DuckDB"""
    folder = settings.dir / f"even-{ROWS}-seed{settings.seed}"
    log = Log(SHAPES["even"], ROWS, settings.seed, folder, settings.quern)
    load = f"CREATE TABLE events AS FROM '{log.table('parquet')}'"
    database = cached(folder / "loaded.duckdb", lambda path: run([DUCKDB, path, "-c", load]))
    report.table(
        "Whole process, ms (MB written)", ["Result", "Quern".rjust(12), "DuckDB".rjust(12), "Same"]
    )
    for name, (columns, amount) in RESULTS.items():
        for kind, options in OPTIONS.items():
            with tempfile.TemporaryDirectory(dir=settings.dir) as scratch:
                ours, theirs = Path(scratch, f"quern.{kind}"), Path(scratch, f"duckdb.{kind}")
                copy = f"COPY (SELECT {columns} FROM events) TO '{theirs}' {options}"
                commands: dict[Path, Command] = {
                    ours: log.quern().command("run", SCRIPTS[name], "-o", ours),
                    theirs: [DUCKDB, "-readonly", database, "-c", copy],
                }
                cells = []
                for path, command in commands.items():
                    took, _ = median_time(partial(_write, command, path), settings.runs)
                    cells.append(f"{milliseconds(took)} ({megabytes(path.stat().st_size)})")
                same = _totals(ours, amount) == _totals(theirs, "amount")
                label = f"{name} as {kind}"
                report.row(label, *cells, report.check(label, None if same else "totals differ"))


MODES = {"output": output}
