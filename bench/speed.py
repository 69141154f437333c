"""The modes that use the shop's log: whole process, warm and scale."""

import json
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from bench import shop_log
from bench.answers import difference, to_rows
from bench.client import serve
from bench.dataset import Dataset
from bench.measure import median_time, peak_memory, run
from bench.peers import Timing, time_peer
from bench.quern import NO_EVENTS
from bench.report import Report, megabytes, milliseconds
from bench.settings import Settings

DEFAULT_EVENTS = 10_000_000
WARM_FLOOR_SECONDS = 0.005
WARM_PEERS = {"duckdb": "DuckDB", "tuned": "DuckDB tuned", "polars": "Polars"}

Timings = dict[str, Timing]


def _shop(settings: Settings, times: int = 1) -> Dataset:
    events = (settings.events or DEFAULT_EVENTS) * times
    return settings.dataset("shop", shop_log.write_export, events)


def _time_peer(settings: Settings, peer: str) -> Timings:
    names = [script.stem for script in settings.scripts("queries")]
    return time_peer(peer, _shop(settings), names, settings.runs, reuse=settings.reuse_peers)


def _time_quern(action: Callable[[], bytes], runs: int) -> Timing:
    seconds, output = median_time(action, runs)
    return Timing(seconds, to_rows(json.loads(output)))


def _title(what: str, settings: Settings) -> str:
    title = f"{what}, {_shop(settings).events:,} events, median of {settings.runs} runs"
    return title + (" (peers' times reused: not for publication)" if settings.reuse_peers else "")


def _agreement(report: Report, name: str, ours: Timing, peers: dict[str, Timings]) -> str:
    faults = [
        f"Quern gives {fault} from {peer}"
        for peer, timings in peers.items()
        if (fault := difference(ours.rows, timings[name].rows))
    ]
    return report.check(name, "; ".join(faults) or None)


def whole_process(settings: Settings, report: Report) -> None:
    """quern run against DuckDB's command line"""
    duckdb = _time_peer(settings, "cli")
    quern = _shop(settings).quern()
    columns = ["Query", "Quern ms", "DuckDB ms", "Ratio", "Same answer"]
    report.table(_title("Whole process", settings), columns)
    ratios = []
    for script in settings.scripts("queries"):
        ours = _time_quern(partial(run, quern.command("run", script)), settings.runs)
        theirs = duckdb[script.stem].seconds
        ratios.append(theirs / ours.seconds)
        same = _agreement(report, script.stem, ours, {"DuckDB": duckdb})
        times = map(milliseconds, (ours.seconds, theirs))
        report.row(script.stem, *times, f"{ratios[-1]:.2f}", same)
    report.row("**Geometric mean**", "", "", f"{geometric_mean(ratios):.2f}", "")


def warm(settings: Settings, report: Report) -> None:
    """quern serve against DuckDB as loaded, DuckDB tuned and Polars, all in process"""
    peers = {WARM_PEERS[peer]: _time_peer(settings, peer) for peer in settings.peers}
    first = next(iter(peers))
    ratios: list[list[float]] = []
    with serve(_shop(settings).quern()) as server, server.connect() as client:
        columns = [f"{engine} ms" for engine in ["Quern", *peers]]
        columns += [f"Ratio to {first}", "Ratio to best", "Same answer"]
        report.table(_title("Warm", settings), ["Query", *columns])
        for script in settings.scripts("queries"):
            ours = _time_quern(partial(client.query, script.read_text()), settings.runs)
            times = [ours.seconds, *(timings[script.stem].seconds for timings in peers.values())]
            quern, *others = (max(time, WARM_FLOOR_SECONDS) for time in times)
            ratios.append([others[0] / quern, min(others) / quern])
            cells = [*map(milliseconds, times), *(f"{ratio:.2f}" for ratio in ratios[-1])]
            report.row(script.stem, *cells, _agreement(report, script.stem, ours, peers))
    means = [f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)]
    report.row("**Geometric mean**", *[""] * (len(peers) + 1), *means, "")


def scale(settings: Settings, report: Report) -> None:
    """one worker against two, and time and memory on ten times the events"""
    small, large = _shop(settings), _shop(settings, times=10)
    stores = [small.quern(), large.quern()]
    title = f"Scale, {small.events:,} (small) and {large.events:,} (large) events, whole process"
    columns = ["Small ms", "Large ms", "Large ms, 1 worker", "Growth", "Speed-up", "After start-up"]
    report.table(title, ["Query", *columns, "Small MB", "Large MB", "Same answer"])
    both_start, one_start = (
        median_time(partial(run, stores[1].command("run", "-e", NO_EVENTS, "--workers", n)), 9)[0]
        for n in ("2", "1")
    )
    ratios: list[list[float]] = []
    for script in settings.scripts("queries"):
        commands = [quern.command("run", script, "--workers", "2") for quern in stores]
        alone = stores[1].command("run", script, "--workers", "1")
        timings = [_time_quern(partial(run, c), settings.runs) for c in [*commands, alone]]
        times = [timing.seconds for timing in timings]
        work = (times[2] - one_start) / (times[1] - both_start)
        ratios.append([times[1] / times[0], times[2] / times[1], work])
        cells = [*map(milliseconds, times), *(f"{ratio:.2f}" for ratio in ratios[-1])]
        cells += [megabytes(peak_memory(command)) for command in commands]
        same = report.check(script.stem, difference(timings[1].rows, timings[2].rows))
        report.row(script.stem, *cells, same)
    means = [f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)]
    report.row("**Geometric mean**", "", "", "", *means, "", "", "")


MODES = {"process": whole_process, "warm": warm, "scale": scale}
