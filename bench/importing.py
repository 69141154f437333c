"""The modes that time `quern import`: beside DuckDB, on a large log, and for one more day."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb

from bench import shop_log
from bench.dataset import DUCKDB, Dataset, attach, cached, remove
from bench.measure import disk_bytes, peak_memory, run, seconds
from bench.quern import Quern
from bench.report import Report, megabytes
from bench.settings import Settings

DEFAULT_EVENTS = 10_000_000
MOST_RUNS = 3


def _shop(settings: Settings, times: int = 1) -> Dataset:
    events = (settings.events or DEFAULT_EVENTS) * times
    return settings.dataset("shop", shop_log.write_export, events)


def _flat_file(data: Dataset, suffix: str) -> Path:
    """The events as DuckDB writes its table, with a column for each property."""

    def make(path: Path) -> None:
        with duckdb.connect() as connection:
            attach(connection, data.duckdb_loaded(), "loaded")
            connection.execute("COPY loaded.events TO ?", [str(path)])

    return cached(data.folder / f"flat.{suffix}", make)


def _import_quern(program: Path, source: Path, store: Path) -> float:
    return seconds(lambda: run(Quern(program, store).command("import", source)))


def _import_duckdb(source: Path, database: Path) -> float:
    name = str(source).replace("'", "''")
    return seconds(lambda: run([DUCKDB, database, "-c", f"CREATE TABLE events AS FROM '{name}'"]))


def _median_load(load: Callable[[Path], float], source: Path, target: Path, runs: int) -> float:
    """Each run starts with the source in the page cache."""
    times = []
    for _ in range(min(runs, MOST_RUNS)):
        remove(target)
        files = source.iterdir() if source.is_dir() else [source]
        subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, check=True)
        times.append(load(target))
    return statistics.median(times)


def _count_fault(quern: Quern, events: int) -> str | None:
    stored = json.loads(run(quern.command("info", "--format", "json")))["events"]
    return None if stored == events else f"the store has {stored:,} events"


def beside_duckdb(settings: Settings, report: Report) -> None:
    """time to import JSON lines, CSV and Parquet, and size on disk, beside DuckDB"""
    data = _shop(settings)
    cases: dict[str, tuple[Path, Callable[[Path], float]]] = {
        "Mixpanel export": (data.export(), data.import_duckdb)
    }
    for name in ("CSV", "Parquet"):
        source = _flat_file(data, name.lower())
        cases[name] = (source, partial(_import_duckdb, source))
    columns = ["Input", "Input MB", "Quern s", "DuckDB s", "Ratio", "Quern MB", "DuckDB MB"]
    title = f"Import, {data.events:,} events, median of {min(settings.runs, MOST_RUNS)} runs"
    report.table(title, [*columns, "All stored"])
    store, database = data.folder / "scratch", data.folder / "scratch.duckdb"
    for name, (source, load) in cases.items():
        ours = _median_load(
            partial(_import_quern, settings.quern, source), source, store, settings.runs
        )
        theirs = _median_load(load, source, database, settings.runs)
        sizes = [megabytes(disk_bytes(path)) for path in (source, store, database)]
        stored = report.check(name, _count_fault(Quern(settings.quern, store), data.events))
        report.row(
            name,
            sizes[0],
            f"{ours:.2f}",
            f"{theirs:.2f}",
            f"{theirs / ours:.2f}",
            *sizes[1:],
            stored,
        )
    remove(store)
    remove(database)


def large(settings: Settings, report: Report) -> None:
    """time and memory to import ten times the events with --memory 2G"""
    data = _shop(settings, times=10)
    export = data.export()
    quern = Quern(settings.quern, data.folder / "scratch")
    remove(quern.store)
    start = time.perf_counter()
    memory = peak_memory(quern.command("import", export, "--memory", "2G"))
    elapsed = time.perf_counter() - start
    columns = ["Events", "Input MB", "Seconds", "Events a second", "Peak MB", "Store MB"]
    report.table("Import with --memory 2G", [*columns, "All stored"])
    cells = [megabytes(disk_bytes(export)), f"{elapsed:.1f}", f"{data.events / elapsed:,.0f}"]
    cells += [megabytes(memory), megabytes(disk_bytes(quern.store))]
    report.row(f"{data.events:,}", *cells, report.check("large", _count_fault(quern, data.events)))
    remove(data.folder / "store")
    quern.store.rename(data.folder / "store")


def _next_day(data: Dataset, seed: int, path: Path) -> None:
    frame = shop_log.Shop(data.events, seed).day(shop_log.DAYS)
    shop_log.write_events(frame, shop_log.json_fields(frame, frame.columns[1:]), path)


def add_day(settings: Settings, report: Report) -> None:
    """time to add one more day to no store, to the log's, and to one ten times the size"""
    small, big = _shop(settings), _shop(settings, times=10)
    day = cached(small.folder / "next-day.jsonl", partial(_next_day, small, settings.seed))

    def add(stored: Dataset | None, store: Path) -> float:
        if stored:
            shutil.copytree(stored.quern().store, store, copy_function=_link_data)
        return _import_quern(settings.quern, day, store)

    report.table(f"Adding {megabytes(disk_bytes(day))} MB of events", ["Stored events", "Seconds"])
    scratch = small.folder / "scratch"
    for stored in (None, small, big):
        elapsed = _median_load(partial(add, stored), day, scratch, settings.runs)
        report.row(f"{stored.events if stored else 0:,}", f"{elapsed:.3f}")
    remove(scratch)


def _link_data(source: str, target: str) -> None:
    """Data files never change, so a copy of a store can share them."""
    if source.endswith(".data"):
        Path(target).hardlink_to(source)
    else:
        shutil.copy(source, target)


MODES = {"import": beside_duckdb, "import-large": large, "add-day": add_day}
