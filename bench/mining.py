"""`quern mine` beside pyfim and DuckDB, and its known answers."""

import csv
import json
import statistics
import subprocess
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import duckdb

from bench import basket_sets
from bench.dataset import SOURCES
from bench.measure import Command, median_time, run, seconds
from bench.report import Report, milliseconds
from bench.settings import Settings

ROOT = SOURCES.parent
SETTINGS = [
    ("retail", 10),
    ("retail", 3),
    ("T10I4D100K", 10),
    ("T10I4D100K", 2),
    ("chess", 960),
    ("connect", 13512),
    ("mushroom", 20),
]
PYFIM_TARGETS = {"frequent": "s", "closed": "c", "maximal": "m"}
ORDER_LINES = ["--basket", "InvoiceNo", "--item", "StockCode"]
SELF_JOIN = """
    WITH frequent AS (SELECT item FROM basket GROUP BY item HAVING count(*) >= $least),
    kept AS (FROM basket SEMI JOIN frequent USING (item))
    SELECT count(*) FROM (
        SELECT 1 FROM kept a JOIN kept b ON a.id = b.id AND a.item < b.item
        GROUP BY a.item, b.item HAVING count(*) >= $least)"""
READ_LINES = """
    SELECT id, unnest(string_split(trim(line), ' '))::INT AS item
    FROM (SELECT row_number() OVER () AS id, line FROM read_csv('{}', columns = {{line: VARCHAR}},
          header = false))"""
READ_ORDERS = (
    "SELECT DISTINCT InvoiceNo AS id, StockCode AS item FROM read_csv('{}', all_varchar=1)"
)


def mine(settings: Settings, path: Path, target: str, least: int | str, *flags: str) -> Command:
    return [settings.quern, "mine", path, "--target", target, "--min-count", str(least), *flags]


def _same(report: Report, name: str, ours: object, theirs: object) -> str:
    return report.check(name, None if ours == theirs else f"{ours} should be {theirs}")


def _pyfim(settings: Settings, path: Path, target: str, least: int) -> tuple[float, int, str]:
    """The faster miner's seconds, count and name. The second is ended once it is the slower."""
    saved = path.with_suffix(f".{target}-{least}.json")
    if not (settings.reuse_peers and saved.exists()):
        best = (600.0, 0, "")
        for miner in ("fpgrowth", "eclat"):
            script = [ROOT / ".env/mining/bin/python", SOURCES / "pyfim/time_miner.py"]
            arguments = [path, miner, PYFIM_TARGETS[target], str(least), str(best[0])]
            words = subprocess.run([*script, *arguments], stdout=subprocess.PIPE).stdout.split()
            if words:
                best = min(best, (float(words[0]), int(words[1]), miner))
        saved.write_text(json.dumps(best))
    took, count, miner = json.loads(saved.read_text())
    return took, count, miner


def itemsets(settings: Settings, report: Report) -> None:
    """counting itemsets, beside the faster of pyfim's eclat and fpgrowth; needs --data"""
    run([ROOT / "dev", "env", "mining"])
    columns = ["Set, least count, target", "Itemsets".rjust(13), "Quern", "pyfim", "Its miner"]
    report.table("Itemsets, ms", [*columns, "Ratio", "Same count"])
    ratios = []
    for name, least in SETTINGS:
        if not any(fnmatch(name, pattern) for pattern in settings.queries):
            continue
        path = basket_sets.public(settings, name)
        for target in PYFIM_TARGETS:
            action = partial(run, mine(settings, path, target, least, "--count-only"))
            ours, output = median_time(action, settings.runs)
            theirs, count, miner = _pyfim(settings, path, target, least)
            ratios.append(theirs / ours)
            label = f"{name} {least} {target}"
            times = [milliseconds(ours), milliseconds(theirs), miner, f"{ratios[-1]:.1f}"]
            report.row(label, f"{int(output):,}", *times, _same(report, label, int(output), count))
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def pairs(settings: Settings, report: Report) -> None:
    """counting pairs, beside DuckDB's self-join, and the rate of listing; needs --data"""
    columns = ["Set, least count", "Pairs".rjust(9), "Quern", "DuckDB load", "DuckDB join"]
    report.table("Pairs, ms", [*columns, "Ratio", "To join alone", "Same count"])
    for name, least in [
        *((name, least) for name in ("retail", "T10I4D100K") for least in (1, 10)),
        ("online_retail", 1),
        ("online_retail", 200),
    ]:
        path = basket_sets.public(settings, name)
        flags = ORDER_LINES if path.suffix == ".csv" else []
        command = mine(settings, path, "pairs", least, "--count-only", *flags)
        ours, output = median_time(partial(run, command), settings.runs)
        database = duckdb.connect()
        reading = (READ_ORDERS if flags else READ_LINES).format(path)
        load, _ = median_time(
            partial(database.execute, f"CREATE OR REPLACE TABLE basket AS {reading}"), 1
        )
        join, answer = median_time(partial(database.execute, SELF_JOIN, {"least": least}), 1)
        report.row(
            f"{name} {least}",
            f"{int(output):,}",
            *map(milliseconds, (ours, load, join)),
            f"{(load + join) / ours:.1f}",
            f"{join / ours:.1f}",
            _same(report, name, int(output), answer.fetchall()[0][0]),
        )

    report.table(
        "Listing as JSON lines",
        ["Set, least count", "Itemsets".rjust(10), "To", "ms", "Million a second"],
    )
    for name, least in (("retail", 3), ("chess", 1100)):
        command = mine(settings, basket_sets.public(settings, name), "frequent", least)
        count = int(run([*command, "--count-only"]))
        file = settings.dir / "itemsets.jsonl"
        for label, place in (("nowhere", Path("/dev/null")), ("a file", file)):
            times = []
            for _ in range(3):
                times.append(seconds(partial(run, [*command, "--format", "jsonl", "-o", place])))
                file.unlink(missing_ok=True)
            took = statistics.median(times)
            report.row(
                f"{name} {least}",
                f"{count:,}",
                label,
                milliseconds(took),
                f"{count / took / 1e6:.1f}",
            )


def _check_online_retail(settings: Settings, expected: Path, report: Report) -> None:
    path = basket_sets.public(settings, "online_retail")
    script = ROOT / "examples/mining/online_retail_pairs.js"
    rules = json.loads(run([settings.quern, "run", script, "--param", f"path={path}"]))
    ours = {(r["antecedent"][0], r["consequent"][0]): r for r in rules}
    with expected.open(newline="") as file:
        rows = list(csv.DictReader(file))
    wrong = 2 * len(rows) - len(ours)
    for row in rows:
        for a, b in ("ab", "ba"):
            rule = ours.get((row[a], row[b]), {})
            wanted = {"count": "baskets", "confidence": f"confidence_{a}_{b}", "lift": "lift"}
            wrong += any(abs(rule.get(k, -1) - float(row[v])) > 1e-6 for k, v in wanted.items())
    report.row("online_retail 200 pairs", f"{len(rows):,}", _same(report, "wrong pairs", wrong, 0))


def known(settings: Settings, report: Report) -> None:
    """mining against published counts and sums; needs --data"""
    report.table("Known answers", ["Set, least count, target", "Results".rjust(14), "Same answer"])
    basket_sets.public(settings, "retail")
    assert settings.data is not None
    with (settings.data / "expected/baskets.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        target, _, consequents = row["target"].partition("_")
        flags = ["--min-confidence", row["min_confidence_pct"] + "%"] if consequents else []
        flags += ["--max-consequent", "1000"] if consequents.startswith("any") else []
        path = basket_sets.public(settings, row["dataset"])
        command = mine(settings, path, target, row["min_count"], *flags)
        ours = {"count": int(run([*command, "--count-only"]))}
        if ours["count"] < 1_000_000:
            listed = json.loads(run(command))
            ours["count"] = len(listed) if len(listed) == ours["count"] else -1
            ours["sum_of_sizes"] = sum(len(result.get("items", [])) for result in listed)
            ours["sum_of_counts"] = sum(result["count"] for result in listed)
        label = f"{row['dataset']} {row['min_count']} {row['target']}"
        theirs = {name: int(row[name] or value) for name, value in ours.items()}
        report.row(label, f"{ours['count']:,}", _same(report, label, ours, theirs))
    _check_online_retail(settings, settings.data / "expected/online_retail/pairs.csv", report)


MODES = {"itemsets": itemsets, "pairs": pairs, "known": known}
