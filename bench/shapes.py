"""Every feature on logs of awkward shapes. A cell that is out of line with its row is a cliff."""

import contextlib
import json
import shutil
import subprocess
import tempfile
import time
import urllib.parse
from collections.abc import Callable
from concurrent import futures
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from bench.client import Client, serve
from bench.dataset import SOURCES, cached
from bench.measure import Command, run, seconds, unmapped_bytes
from bench.quern import Quern, QueryError
from bench.report import Report, megabytes
from bench.settings import Settings
from bench.shape_data import SHAPES, Log

DEFAULT_ROWS = 1_000_000
MOST_SECONDS = 300
SCRIPTS = {path.stem: path for path in sorted((SOURCES / "shape_queries").glob("*.js"))}
SUM_OF_FILE = """function main() {
  return quern.files(params.path).groupBy(["country"], mixpanel.reducer.sum("amount"));
}"""
ORDERS = ["--basket", "distinct_id", "--item", "page"]

# Gives the command to time, after any preparation. The path is an empty folder.
Feature = Callable[[Log, Path], Command]


def _query(name: str, log: Log, _: Path) -> Command:
    return log.quern().command("run", SCRIPTS[name])


def _output(name: str, extension: str, log: Log, scratch: Path) -> Command:
    return log.quern().command("run", SCRIPTS[name], "-o", scratch / f"result.{extension}")


def _import(extension: str, log: Log, scratch: Path) -> Command:
    return Quern(log.program, scratch / "store").command("import", log.table(extension))


def _files(extension: str, log: Log, _: Path) -> Command:
    return [log.program, "run", "-e", SUM_OF_FILE, "--param", f"path={log.table(extension)}"]


def _copy(log: Log, scratch: Path) -> Quern:
    return Quern(log.program, shutil.copytree(log.quern().store, scratch / "store"))


def _compact(log: Log, scratch: Path) -> Command:
    quern = _copy(log, scratch)
    run(quern.command("import", log.next_day()))
    return quern.command("compact")


def _stream(log: Log, _: Path) -> Command:
    programs = ["--mapper", "cut -d, -f2", "--reducer", "uniq -c"]
    return [log.program, "stream", log.table("csv"), *programs]


def _save_model(log: Log, path: Path) -> Command:
    return [log.program, "mine", log.table("parquet"), *ORDERS, "--save", path]


def _recommend(log: Log, _: Path) -> Command:
    model = cached(log.folder / "shop.model", lambda path: run(_save_model(log, path)))
    return [log.program, "recommend", "--model", model, "/item/1", "/item/70"]


FEATURES: dict[str, Feature] = {
    **{f"import_{kind}": partial(_import, kind) for kind in ("parquet", "csv", "jsonl")},
    "add_day": lambda log, scratch: _copy(log, scratch).command("import", log.next_day()),
    **{name: partial(_query, name) for name in SCRIPTS},
    **{
        f"{name}_{kind}": partial(_output, f"million_{name}", kind)
        for name in ("rows", "events")
        for kind in ("csv", "parquet", "txt")
    },
    **{f"files_{kind}": partial(_files, kind) for kind in ("parquet", "csv", "csv.gz", "jsonl")},
    "stream": _stream,
    "mine": lambda log, _: [
        log.program,
        "mine",
        log.table("parquet"),
        *ORDERS,
        "--target",
        "rules",
    ],
    "mine_model": lambda log, scratch: _save_model(log, scratch / "shop.model"),
    "recommend": _recommend,
    "info": lambda log, _: log.quern().command("info"),
    "verify": lambda log, _: log.quern().command("verify"),
    "export": lambda log, _: log.quern().command("export"),
    "export_parquet": lambda log, _: log.quern().command("export", "--format", "parquet"),
    "compact": _compact,
    "forget": lambda log, scratch: _copy(log, scratch).command("forget", "u1"),
}


def _time(command: Command, subject: str, report: Report) -> str:
    """The seconds and the peak memory of one run."""
    peak, start = 0, time.perf_counter()
    with (
        tempfile.TemporaryFile("w+") as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
        futures.ThreadPoolExecutor() as waiter,
    ):
        ended = waiter.submit(process.wait)
        while not futures.wait([ended], 0.02).done:
            peak = max(peak, unmapped_bytes(str(process.pid)))
            if time.perf_counter() - start > MOST_SECONDS:
                process.terminate()
        took = time.perf_counter() - start
        if process.wait() != 0:
            errors.seek(0)
            return report.check(subject, f"failed after {took:.0f} s: {errors.read()}")
    return f"{took:.2f} ({megabytes(peak)})"


def _logs(settings: Settings) -> dict[str, Log]:
    rows, seed = settings.events or DEFAULT_ROWS, settings.seed
    return {
        name: Log(shape, rows, seed, settings.dir / f"{name}-{rows}-seed{seed}", settings.quern)
        for name, shape in SHAPES.items()
    }


def _table(
    title: str,
    features: list[str],
    cell: Callable[[str, str], str],
    settings: Settings,
    report: Report,
) -> None:
    """--queries has patterns of SHAPE:FEATURE."""
    rows = settings.events or DEFAULT_ROWS
    report.table(f"{title}, on {rows:,} events", ["Feature", *(name.rjust(13) for name in SHAPES)])
    for feature in features:
        cells = [
            cell(shape, feature)
            if any(fnmatch(f"{shape}:{feature}", p) for p in settings.queries)
            else ""
            for shape in SHAPES
        ]
        if any(cells):
            report.row(feature, *cells)


def shapes(settings: Settings, report: Report) -> None:
    """each feature on logs of awkward shapes; --queries takes SHAPE:FEATURE"""
    logs = _logs(settings)
    settings.dir.mkdir(parents=True, exist_ok=True)

    def cell(shape: str, feature: str) -> str:
        with tempfile.TemporaryDirectory(dir=settings.dir) as scratch:
            command = FEATURES[feature](logs[shape], Path(scratch))
            return _time(command, f"{shape}:{feature}", report)

    _table("Command line, seconds (peak MB)", list(FEATURES), cell, settings, report)


def _ask_as_console(client: Client, script: str) -> None:
    form = urllib.parse.urlencode({"script": script}).encode()
    reply = client.post("/api/console/run", form, "application/x-www-form-urlencoded")
    # Parsing all the rows would take longer than the query.
    ending = json.loads(b"{" + reply[reply.rindex(b'"rows_left_out"') :])
    if ending["error"]:
        raise QueryError(ending["error"]["message"])


def shapes_served(settings: Settings, report: Report) -> None:
    """the queries of shapes, through the JQL endpoint and the console's"""
    logs = _logs(settings)
    clients: dict[str, Client] = {}

    def cell(shape: str, feature: str) -> str:
        if shape not in clients:
            server = servers.enter_context(serve(logs[shape].quern()))
            clients[shape] = servers.enter_context(server.connect())
        client, script = clients[shape], SCRIPTS[feature].read_text()
        try:
            jql = seconds(partial(client.query, script))
            return f"{jql:.2f}, {seconds(partial(_ask_as_console, client, script)):.2f}"
        except QueryError as error:
            return report.check(f"{shape}:{feature}", str(error))

    with contextlib.ExitStack() as servers:
        _table("Seconds over HTTP, and for the console", list(SCRIPTS), cell, settings, report)


MODES = {"shapes": shapes, "shapes-served": shapes_served}
