"""Runs the examples for two public logs, and compares their results with known answers."""

import csv
import json
import tempfile
from pathlib import Path

from bench.answers import difference, to_rows
from bench.dataset import SOURCES
from bench.measure import run
from bench.quern import Quern
from bench.report import Report
from bench.settings import Settings

EXAMPLES = SOURCES.parent / "examples"
IMPORT_FLAGS = {
    "onboarding": "--event event_name --user user_pseudo_id --time event_timestamp",
    "online_retail": "--event-name line --user CustomerID --time InvoiceDate",
}


def _check(quern: Quern, script: Path, answer: Path, report: Report) -> None:
    name = f"{script.parent.name}/{script.stem}"
    actual = to_rows(json.loads(run(quern.command("run", script))))
    with answer.open(newline="") as file:
        expected = to_rows(csv.DictReader(file))
    paths = quern.paths(script)
    slow = "a callback gets whole events" if not paths or "whole" in paths else None
    checks = [report.check(name, fault) for fault in (difference(actual, expected), slow)]
    report.row(name, str(len(actual)), *checks)


def real_logs(settings: Settings, report: Report) -> None:
    """the examples for two public logs against known answers; needs --data"""
    if settings.data is None:
        raise SystemExit("real needs --data DIR, with events/LOG.csv.gz and expected/LOG/*.csv")
    report.table("Public logs", ["Script", "Rows", "Same answer", "Fast path"])
    for log, flags in IMPORT_FLAGS.items():
        with tempfile.TemporaryDirectory() as folder:
            quern = Quern(settings.quern, Path(folder, "store"))
            run(quern.command("import", settings.data / f"events/{log}.csv.gz", *flags.split()))
            for script in sorted((EXAMPLES / log).glob("*.js")):
                _check(quern, script, settings.data / f"expected/{log}/{script.stem}.csv", report)


MODES = {"real": real_logs}
