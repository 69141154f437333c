"""The engines that Quern is timed against."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import duckdb
import polars as pl

from bench import polars_queries
from bench.answers import Rows, to_rows
from bench.dataset import DUCKDB, SOURCES, Dataset, attach
from bench.measure import Command, median_time, run
from bench.report import note

QUERIES = SOURCES / "queries"


@dataclass(frozen=True)
class Timing:
    seconds: float
    rows: Rows


# Times each of the named queries, given the number of runs.
Peer = Callable[[Dataset, list[str], int], Iterator[Timing]]


def _fastest(ways: Iterable[Callable[[], Iterable[object]]], runs: int) -> Timing:
    seconds, rows = min((median_time(way, runs) for way in ways), key=lambda timed: timed[0])
    return Timing(seconds, to_rows(rows))


def _fetch(connection: duckdb.DuckDBPyConnection, sql: str) -> Iterable[object]:
    return connection.execute(sql).fetchall()


def duckdb_command_line(data: Dataset, names: list[str], runs: int) -> Iterator[Timing]:
    for name in names:
        sql = QUERIES / f"{name}.sql"
        command: Command = [DUCKDB, "-readonly", "-json", data.duckdb_loaded(), "-f", sql]
        seconds, output = median_time(partial(run, command), runs)
        yield Timing(seconds, to_rows(json.loads(output or "[]")))


def duckdb_loaded(data: Dataset, names: list[str], runs: int) -> Iterator[Timing]:
    with duckdb.connect(data.duckdb_loaded(), read_only=True) as connection:
        for name in names:
            sql = (QUERIES / f"{name}.sql").read_text()
            yield _fastest([partial(_fetch, connection, sql)], runs)


def duckdb_tuned(data: Dataset, names: list[str], runs: int) -> Iterator[Timing]:
    """The fastest of each query's spellings, on the compressed file or on a copy in memory."""
    with duckdb.connect() as memory, memory.cursor() as file:
        attach(memory, data.duckdb_tuned(), "tuned")
        memory.execute("COPY FROM DATABASE tuned TO memory")
        file.execute("USE tuned")
        for name in names:
            texts = [path.read_text() for path in QUERIES.glob(f"{name}.*sql")]
            yield _fastest([partial(_fetch, c, sql) for c in (memory, file) for sql in texts], runs)


def _polars_table(path: Path) -> pl.LazyFrame:
    frame = pl.read_parquet(path)
    strings = frame.select(pl.col(pl.String))
    enums = [column.cast(pl.Enum(column.drop_nulls().unique().sort())) for column in strings]
    return frame.with_columns(enums).rechunk().set_sorted("distinct_id").lazy()


def polars(data: Dataset, names: list[str], runs: int) -> Iterator[Timing]:
    """The faster of Polars' two engines."""
    events, people = _polars_table(data.parquet("events")), _polars_table(data.parquet("people"))
    for name in names:
        plan = polars_queries.QUERIES[name](events, people)
        ways = [
            lambda plan=plan: plan.collect(engine="in-memory").iter_rows(),
            lambda plan=plan: plan.collect(engine="streaming").iter_rows(),
        ]
        yield _fastest(ways, runs)


PEERS: dict[str, Peer] = {
    "cli": duckdb_command_line,
    "duckdb": duckdb_loaded,
    "tuned": duckdb_tuned,
    "polars": polars,
}


def time_peer(
    peer: str, data: Dataset, names: list[str], runs: int, *, reuse: bool
) -> dict[str, Timing]:
    """Each query's timing. Timings are saved, and with `reuse` a saved one is not taken again."""
    path = data.folder / f"timings-{peer}.json"
    saved = json.loads(path.read_text()) if path.exists() else {}
    if missing := [name for name in names if not (reuse and name in saved)]:
        note(f"Timing the peer '{peer}'")
        saved.update(zip(missing, map(asdict, PEERS[peer](data, missing, runs)), strict=True))
        path.write_text(json.dumps(saved))
    return {name: Timing(**saved[name]) for name in names}
