"""The command line of ./dev bench."""

import argparse
import importlib
import pkgutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from bench import speed
from bench.dataset import SOURCES
from bench.quern import QueryError
from bench.report import Report
from bench.settings import Settings

BUILD = SOURCES.parent / "build"
# A module adds its modes by naming them in a MODES of its own.
MODES: dict[str, Callable[[Settings, Report], None]] = {
    name: mode
    for module in pkgutil.iter_modules([str(SOURCES)])
    if module.name != "__main__"
    for name, mode in getattr(importlib.import_module(f"bench.{module.name}"), "MODES", {}).items()
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times Quern beside its peers, compares answers, and prints Markdown tables.",
        epilog="modes:\n" + "\n".join(f"  {name:15}{mode.__doc__}" for name, mode in MODES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = result.add_argument
    peers = list(speed.WARM_PEERS)
    add("modes", nargs="*", choices=MODES, metavar="MODE", help="default: process and warm")
    add("--dir", type=Path, default=BUILD / "bench", help="where generated data is kept")
    add("--events", type=positive, help="default: 10 million, or 2 million for styles")
    add("--seed", type=positive, default=1, help="of the generated data")
    add("--runs", type=positive, default=5, help="timed runs after one warm-up (default: 5)")
    add("--queries", nargs="+", default=["*"], metavar="NAME", help="names, or patterns of names")
    add("--peers", nargs="+", default=peers, choices=peers, help="the peers of the warm runs")
    add("--reuse-peers", action="store_true", help="use the peers' saved times, while tuning")
    add("--quern", type=Path, default=BUILD / "bin/quern", help="the program to time")
    add("--data", type=Path, help="the folder of public logs and known answers, for real")
    return result


def main() -> None:
    arguments = vars(parser().parse_args())
    modes = arguments.pop("modes") or ["process", "warm"]
    report = Report()
    try:
        for mode in modes:
            MODES[mode](Settings(**arguments), report)
    except subprocess.CalledProcessError as error:
        command = " ".join(map(str, error.cmd))
        raise SystemExit(f"{command} failed:\n{(error.stderr or b'').decode()}") from error
    except (QueryError, FileNotFoundError) as error:
        raise SystemExit(str(error)) from error
    if report.faults:
        raise SystemExit(f"Checks that failed: {report.faults}")


if __name__ == "__main__":
    main()
