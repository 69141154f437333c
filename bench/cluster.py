"""Quern on Spark, beside Spark SQL on the same cluster and beside Quern on its own."""

import json
import os
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl

from bench import shop_log
from bench.answers import Rows, difference, to_rows
from bench.dataset import SOURCES, Dataset, cached
from bench.measure import Command, median_time, run, seconds
from bench.report import Report, megabytes
from bench.settings import Settings

DEFAULT_EVENTS = 100_000_000
QUERIES = ["funnel", "segment"]
SPARK_ENV = SOURCES.parent / ".env/spark"


def _parquet(shop: Dataset, seed: int) -> Path:
    """The same events, typed, with only the columns that the queries read."""

    def make(folder: Path) -> None:
        folder.mkdir()
        log = shop_log.Shop(shop.events, seed)
        for day in range(shop_log.DAYS):
            log.day(day).select(
                "name",
                "distinct_id",
                pl.col("time").cast(pl.Datetime("ms", "UTC")),
                "category",
                "price",
                country="mp_country_code",
                os="$os",
            ).write_parquet(folder / f"{day}.parquet", compression="snappy", row_group_size=1 << 20)

    return cached(shop.folder / "spark-parquet", make)


def _spark_sql(master: str, parquet: Path, name: str, reuse: bool) -> tuple[list[float], Rows]:
    """The seconds of a first and a second run, in one application."""

    def measure(saved: Path) -> None:
        os.environ["PYSPARK_PYTHON"] = str(SPARK_ENV / "bin/python")
        program = [SPARK_ENV / "bin/python", SOURCES / "cluster_jobs/spark_sql.py"]
        saved.write_bytes(run([*program, master, parquet, SOURCES / f"queries/{name}.sql"]))

    saved = parquet.with_name(f"spark-sql-{name}.json")
    if not reuse:
        saved.unlink(missing_ok=True)
    result = json.loads(cached(saved, measure).read_text())
    return result["seconds"], to_rows(result["rows"])


def _upload(store: Path) -> str:
    key = f"{os.environ['AWS_ACCESS_KEY_ID']}:{os.environ['AWS_SECRET_ACCESS_KEY']}"
    signing = ["--aws-sigv4", f"aws:amz:{os.environ['AWS_REGION']}:s3", "--user", key]
    for file in store.iterdir():
        url = f"{os.environ['AWS_ENDPOINT_URL']}/quern/store/{file.name}"
        run(["curl", "-sSf", *signing, "--upload-file", file, url])
    return "s3://quern/store"


def _on_cluster(command: Command, runs: int) -> tuple[float, float, Rows]:
    """The median seconds in stages and in all else, and the answer. Each run starts Spark."""
    stages, others, outputs = [], [], list[bytes]()
    with tempfile.NamedTemporaryFile() as stats:
        for _ in range(runs):
            whole = seconds(lambda: outputs.append(run([*command, "--stats", stats.name])))
            report = json.loads(Path(stats.name).read_text())
            stages.append(sum(stage["seconds"] for stage in report["stages"]))
            others.append(whole - stages[-1])
    return statistics.median(stages), statistics.median(others), to_rows(json.loads(outputs[0]))


def _traffic(command: Command) -> str:
    """The megabytes that cross the loopback, which nothing else uses here, during a command."""

    def received() -> int:
        return int(Path("/proc/self/net/dev").read_text().split("lo:")[1].split()[0])

    before = received()
    run(command)
    return megabytes(received() - before)


def cluster(settings: Settings, report: Report) -> None:
    """a funnel and a segment count on Spark, from a path and from S3, beside Spark SQL"""
    master = os.environ.get("QUERN_MASTER")
    if master is None:
        run([SOURCES.parent / "dev", "spark"])
        tools = SOURCES.parent / "tests/cluster"
        wrapped = [f"{tools}/with-cluster", f"{tools}/with-s3", sys.executable, "-m", "bench"]
        os.execv(wrapped[0], [*wrapped, *sys.argv[1:]])
    shop = settings.dataset("shop", shop_log.write_export, settings.events or DEFAULT_EVENTS)
    store = shop.quern().store
    places = {"path": str(store), "S3": _upload(store)}
    parquet = _parquet(shop, settings.seed)
    columns = ["Query", "Local", "On Spark", "Start and stop", "Spark SQL, first run", "Second run"]
    report.table(f"{shop.events:,} events, seconds", [*columns, "vs second", "Same answer"])
    for name in QUERIES:
        (first, second), expected = _spark_sql(master, parquet, name, settings.reuse_peers)
        for label, place in places.items():
            script = SOURCES / f"queries/{name}.js"
            command: Command = [settings.quern, "run", script, "--store", place]
            local, _ = median_time(partial(run, command), settings.runs)
            ours, start, rows = _on_cluster([*command, "--cluster", master], settings.runs)
            times = [f"{time:.2f}" for time in (local, ours, start, first, second)]
            same = report.check(name, difference(rows, expected))
            report.row(f"{name}, {label}", *times, f"{second / ours:.1f}", same)
    report.table("Megabytes from S3", ["Query", "One worker, whole job", "Before the first task"])
    for name in QUERIES:
        script = SOURCES / f"queries/{name}.js"
        command = [settings.quern, "run", script, "--store", places["S3"], "--workers", "1"]
        report.row(name, _traffic(command), _traffic([*command, "--explain"]))


MODES = {"cluster": cluster}
