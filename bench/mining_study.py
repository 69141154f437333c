"""Ways to map baskets, mining at scale, and the recommender."""

import json
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

from bench import basket_sets
from bench.measure import Command, median_time, peak_memory, run
from bench.mining import ORDER_LINES, ROOT, mine
from bench.report import Report, megabytes, milliseconds
from bench.settings import Settings

LEAST = 88


def _with_stats(command: Command) -> tuple[float, Any, list[Any]]:
    """The seconds, the result and the stages of one run."""
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder, "stats.json")
        start = time.perf_counter()
        output = run([*command, "--stats", stats])
        took = time.perf_counter() - start
        return took, json.loads(output), json.loads(stats.read_text())["stages"]


def _script(settings: Settings, path: Path, way: str, **more: object) -> Command:
    params = {"path": str(path), "minCount": LEAST, "batches": 10, "way": way, **more}
    script = ROOT / "examples/mining/batches.js"
    return [settings.quern, "run", script, "--params", json.dumps(params)]


def batches(settings: Settings, report: Report) -> None:
    """FP-Growth on batches against emitting pairs; needs --data"""
    path = basket_sets.public(settings, "retail")
    ways = {
        **{
            f"script: {way}": _script(settings, path, way)
            for way in ("emit", "combine", "fpgrowth")
        },
        "combinations": mine(settings, path, "pairs", LEAST, "--method", "combinations"),
        "fpgrowth": mine(settings, path, "pairs", LEAST, "--method", "fpgrowth"),
    }
    columns = ["Way", "Pairs", "Records shuffled", "MB", "ms", "Tasks", "Least, median, most ms"]
    report.table(f"Pairs of retail at {LEAST}", columns)
    for way, command in ways.items():
        took, result, stages = _with_stats(command)
        shuffle = next((stage for stage in stages if stage["label"] == "map baskets"), stages[0])
        tasks = shuffle["task_seconds"]
        if way == "fpgrowth":  # Its work is in the reduce tasks.
            tasks = stages[stages.index(shuffle) + 1]["task_seconds"]
        report.row(
            way,
            f"{len(result):,}",
            f"{shuffle['rows_out']:,}",
            f"{shuffle['bytes_out'] / 1e6:.1f}",
            milliseconds(took),
            str(len(tasks)),
            ", ".join(milliseconds(pick(tasks)) for pick in (min, statistics.median, max)),
        )

    exact = {
        " ".join(s["items"]): s["count"]
        for s in json.loads(run(mine(settings, path, "frequent", LEAST)))
    }
    columns = ["Batches", "Lost", "Undercounted", "Right"]
    report.table(f"Summing batches, for the {len(exact):,} itemsets of retail at {LEAST}", columns)
    for size in (4, 10, 20):
        command = _script(settings, path, "fpgrowth", batches=size, target="frequent")
        sums = {row["key"]: row["value"] for row in json.loads(run(command))}
        low = sum(count < exact[items] for items, count in sums.items())
        report.row(f"{size:,}", f"{len(exact) - len(sums):,}", f"{low:,}", f"{len(sums) - low:,}")


def baskets(settings: Settings, report: Report) -> None:
    """time and memory for 1 and 10 million synthetic baskets under --memory 1G"""
    columns = ["Baskets, products, target", "Method".rjust(12), "Results".rjust(9), "s", "Peak MB"]
    report.table("Synthetic baskets, at a support of 0.002%", columns)
    most = settings.events or 10_000_000
    lines = partial(basket_sets.synthetic, settings)
    jobs = [
        (most // 10, lines(most // 10, 20_000), "frequent", "auto"),
        *(
            (most, lines(most, 20_000), target, "auto")
            for target in ("frequent", "closed", "maximal")
        ),
        (most // 5, basket_sets.order_lines(settings, most // 5, 20_000), "rules", "auto"),
        *(
            (most // 5, lines(most // 5, 1000), "pairs", way)
            for way in ("fpgrowth", "combinations")
        ),
    ]
    for size, path, target, method in jobs:
        with tempfile.NamedTemporaryFile() as output:
            flags = ["--method", method, "--memory", "1G", "--format", "jsonl", "-o", output.name]
            flags += ["--basket", "order", "--item", "sku"] if path.suffix == ".csv" else []
            start = time.perf_counter()
            peak = peak_memory(mine(settings, path, target, max(size // 50_000, 2), *flags))
            took = time.perf_counter() - start
            results = Path(output.name).read_bytes().count(b"\n")
        label = f"{path.stem} {target}"
        report.row(label, method, f"{results:,}", f"{took:.1f}", megabytes(peak))


def recommend(settings: Settings, report: Report) -> None:
    """the recommender's hit rate on Online Retail, and its speed; needs --data"""
    orders = basket_sets.public(settings, "online_retail")
    command: Command = [settings.quern, "mine", orders, *ORDER_LINES, "--time", "InvoiceDate"]
    rules, popularity = json.loads(run([*command, "--holdout", "0.2"]))
    report.table(
        "Online Retail, the last fifth held out", ["Top 10", "Baskets", "Hit rate", "Coverage"]
    )
    for row in (rules, popularity):
        report.row(
            row["recommender"],
            f"{row['baskets']:,}",
            f"{row['hit_rate']:.1%}",
            f"{row['coverage']:.1%}",
        )
    report.check("hold-out", None if rules["hits"] > popularity["hits"] else "popularity wins")

    path = basket_sets.public(settings, "retail")
    model, some = path.with_suffix(".model"), path.with_suffix(".some")
    some.write_text("".join(path.read_text().splitlines(keepends=True)[:20_000]))
    run(mine(settings, path, "rules", 10, "--save", str(model)))
    with model.open() as file:
        size = json.loads(file.readline())["rules"]
    ask: Command = [settings.quern, "recommend", "--model", model, "-o", "/dev/null"]
    one, _ = median_time(partial(run, [*ask, "39"]), settings.runs)
    many, _ = median_time(partial(run, [*ask, "--baskets", some]), 1)
    report.table("A model of retail", ["Rules", "One basket, ms", "20,000, ms", "Each more, ms"])
    report.row(f"{size:,}", milliseconds(one), milliseconds(many), f"{(many - one) / 20:.3f}")


MODES = {"batches": batches, "baskets": baskets, "recommend": recommend}
