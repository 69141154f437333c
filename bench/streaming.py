"""quern stream against `mapper | sort | reducer`."""

import filecmp
import os
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from bench import file_data, shop_log
from bench.dataset import cached
from bench.measure import Command, median_time, peak_memory, run, seconds
from bench.report import Report, megabytes
from bench.settings import Settings

DEFAULT_LINES = 14_000_000
BLOCK_LINES = 1_000_000
SUM = r"""awk -F'\t' '$1 != key { if (NR > 1) print key "\t" sum; key = $1; sum = 0 }
                      { sum += $2 } END { print key "\t" sum }'"""


@dataclass(frozen=True)
class Job:
    name: str
    input: str
    mapper: str
    reducer: str


JOBS = [
    Job("bytes_by_user", "requests", "cut -f 2,5", SUM),
    Job("sort", "requests", "cat", "cat"),
    Job("word_count", "words", r"tr ' ' '\n'", "uniq -c"),
]


def _write_requests(path: Path, lines: int, seed: int) -> None:
    """A web server's log, in which no two lines are alike: id, user, address, status and bytes."""
    random = np.random.default_rng(seed)
    users = "user-" + shop_log.hex_ids(random, 12, 1_000_000)
    with path.open("wb") as file:
        for done in range(0, lines, BLOCK_LINES):
            size = min(BLOCK_LINES, lines - done)
            products = pl.Series(shop_log.skewed(random, shop_log.PRODUCTS, size)).cast(pl.String)
            columns = {
                "id": shop_log.hex_ids(random, 16, size),
                "user": users.gather(shop_log.skewed(random, len(users), size)),
                "address": "https://shop.example/product/" + products,
                "status": shop_log.pick(random, ["200", "304", "404", "500"], size),
                "bytes": random.integers(100, 20_000, size),
            }
            pl.DataFrame(columns).write_csv(file, include_header=False, separator="\t")


def _input(settings: Settings, name: str) -> Path:
    lines = settings.events or DEFAULT_LINES
    write = _write_requests if name == "requests" else file_data.write_text
    path = settings.dir / f"stream-{lines}-seed{settings.seed}/{name}.txt"
    return cached(path, lambda target: write(target, lines, settings.seed))


def streaming(settings: Settings, report: Report) -> None:
    """quern stream against mapper | sort | reducer, with GNU sort; --events counts lines"""
    os.environ["LC_ALL"] = "C"
    columns = ["Job", "Input MB", "Quern s", "Pipeline s", "Ratio", "Quern MB", "Same answer"]
    report.table(f"Streaming, median of {settings.runs} runs; the pipeline runs once", columns)
    for job in JOBS:
        if not any(fnmatch(job.name, pattern) for pattern in settings.queries):
            continue
        source = _input(settings, job.input)
        ours, theirs = source.with_name("quern.out"), source.with_name("pipeline.out")
        flags = ["--mapper", job.mapper, "--reducer", job.reducer]
        command: Command = [settings.quern, "stream", source, *flags]
        into_file: Command = ["sh", "-c", 'exec "$@" > "$0"', ours, *command]
        time, _ = median_time(partial(run, into_file), settings.runs)
        # On a pipe, sort takes little memory and one thread unless it is told otherwise.
        sort = f"sort --buffer-size=50% --parallel={os.process_cpu_count()}"
        pipeline = f'{job.mapper} < "$0" | {sort} | {job.reducer} > "$1"'
        other = seconds(partial(run, ["sh", "-c", pipeline, source, theirs]))
        fault = None if filecmp.cmp(ours, theirs, shallow=False) else "the outputs differ"
        ours.unlink()
        theirs.unlink()
        cells = [megabytes(source.stat().st_size), f"{time:.1f}", f"{other:.1f}"]
        cells += [f"{other / time:.1f}", megabytes(peak_memory(command))]
        report.row(job.name, *cells, report.check(job.name, fault))


MODES = {"stream": streaming}
