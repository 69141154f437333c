"""Jobs that read files directly, beside DuckDB and PySpark."""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from bench import file_data
from bench.answers import Rows, difference, to_rows
from bench.dataset import DUCKDB, SOURCES, cached
from bench.measure import Command, median_time, peak_memory, run
from bench.report import Report, megabytes
from bench.settings import Settings

DEFAULT_ROWS = 15_000_000
JOBS = SOURCES / "file_jobs"
SUM = "SELECT country, sum(price) FROM {} GROUP BY country"
LINES = (
    "read_csv({}, columns = {{line: 'VARCHAR'}}, delim = '\\t', quote = '', auto_detect = false)"
)
WORDS = (
    f"SELECT w, count(*) FROM (SELECT unnest(string_split(line, ' ')) w FROM {LINES}) GROUP BY w"
)


@dataclass(frozen=True)
class Input:
    name: str
    write: Callable[[Path, int, int], None]
    share: float  # Of the rows, so that the files are of one size.
    sql: str
    scripts: list[str]

    def path(self, folder: Path, rows: int, seed: int) -> Path:
        return cached(folder / self.name, lambda to: self.write(to, int(rows * self.share), seed))


INPUTS = [
    Input("sales.csv", file_data.write_csv, 1, SUM, ["group_by", "map_reduce"]),
    Input("sales.jsonl", file_data.write_json_lines, 0.45, SUM, ["group_by", "map_reduce"]),
    Input("words.txt", file_data.write_text, 0.95, WORDS, ["word_count"]),
]


def _duckdb(source: Input, path: Path, runs: int) -> tuple[float, Rows]:
    sql = source.sql.format("'" + str(path).replace("'", "''") + "'")
    seconds, output = median_time(partial(run, [DUCKDB, "-json", "-c", sql]), runs)
    return seconds, to_rows(json.loads(output))


def _pyspark(path: Path, reuse: bool) -> tuple[float, Rows]:
    """It is slow, so it runs once."""

    def measure(saved: Path) -> None:
        run([SOURCES.parent / "dev", "env", "spark"])
        home = SOURCES.parent / ".env/spark"
        python = str(home / "bin/python")
        variables = {"JAVA_HOME": str(home / "lib/jvm"), "PYSPARK_PYTHON": python}
        done = subprocess.run(
            [python, JOBS / "spark_jobs.py", path],
            env={**os.environ, **variables, "SPARK_LOCAL_IP": "127.0.0.1"},
            capture_output=True,
            check=True,
        )
        saved.write_bytes(done.stdout)

    saved = path.with_name(f"pyspark-{path.name}.json")
    if not reuse:
        saved.unlink(missing_ok=True)
    result = json.loads(cached(saved, measure).read_text())
    return result["seconds"], to_rows(result["rows"])


def files(settings: Settings, report: Report) -> None:
    """group-by and word count straight from files of 1 GB, beside DuckDB and PySpark"""
    rows = settings.events or DEFAULT_ROWS
    folder = settings.dir / f"files-{rows}-seed{settings.seed}"
    columns = ["Job", "File MB", "Quern", "DuckDB", "PySpark", "vs DuckDB", "vs PySpark"]
    report.table("Files, seconds", [*columns, "Memory MB", "Same answer"])
    for source in INPUTS:
        jobs = {f"{script} {source.name}": script for script in source.scripts}
        chosen = [job for job in jobs if any(fnmatch(job, name) for name in settings.queries)]
        if not chosen:
            continue
        path = source.path(folder, rows, settings.seed)
        duckdb, expected = _duckdb(source, path, settings.runs)
        spark, spark_rows = _pyspark(path, settings.reuse_peers)
        for job in chosen:
            script = JOBS / f"{jobs[job]}.js"
            command: Command = [
                settings.quern,
                "run",
                script,
                "--params",
                json.dumps({"path": str(path)}),
            ]
            seconds, output = median_time(partial(run, command), settings.runs)
            answer = to_rows(json.loads(output))
            report.row(
                job,
                megabytes(path.stat().st_size),
                *(f"{time:.2f}" for time in (seconds, duckdb, spark)),
                *(f"{time / seconds:.1f}x" for time in (duckdb, spark)),
                megabytes(peak_memory(command)),
                report.check(job, difference(answer, expected) or difference(answer, spark_rows)),
            )


MODES = {"files": files}
