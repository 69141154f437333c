"""The modes that load the server: its latency, intake and memory, and killing it under writes."""

import contextlib
import itertools
import json
import random
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException

from bench.client import Server, serve
from bench.dataset import remove
from bench.measure import seconds, unmapped_bytes
from bench.quern import Quern
from bench.report import Report, megabytes, milliseconds
from bench.settings import Settings

BATCH = 2000
WRITERS = 2
QUERIES = 10_000
KILLS = 100
START_MS = 1_735_689_600_000
COUNT = "function main() { return Events().reduce(mixpanel.reducer.count()); }"
SEGMENT = """function main() {
  return Events().filter(e => e.properties.amount > 50)
    .groupBy(["properties.country"], mixpanel.reducer.count());
}"""
BY_BATCH = """function main() {
  return Events().groupBy(["properties.batch"], mixpanel.reducer.count());
}"""


def _batch(number: int, size: int = BATCH) -> bytes:
    """The same events for the same number, with insert ids and seven other properties."""
    chance = random.Random(number)
    events = [
        {
            "event": chance.choice(["View", "Search", "Add to cart", "Purchase"]),
            "properties": {
                "time": START_MS + (number * size + row) * 100,
                "distinct_id": f"user-{chance.randrange(100_000)}",
                "$insert_id": f"{chance.getrandbits(64):016x}",
                "batch": number,
                "country": chance.choice(["US", "DE", "BR", "JP", "IN"]),
                "$browser": chance.choice(["Chrome", "Safari", "Firefox"]),
                "$os": chance.choice(["Android", "iOS", "Windows"]),
                "path": f"/products/{chance.randrange(40_000)}",
                "amount": chance.randrange(10_000) / 100,
                "member": chance.random() < 0.3,
            },
        }
        for row in range(size)
    ]
    return json.dumps(events).encode()


@contextlib.contextmanager
def _empty_store(settings: Settings) -> Iterator[Quern]:
    store = settings.dir / "live-store"
    remove(store)
    settings.dir.mkdir(parents=True, exist_ok=True)
    try:
        yield Quern(settings.quern, store)
    finally:
        remove(store)


def _import(server: Server, batches: Iterator[bytes]) -> None:
    with server.connect() as client:
        for batch in batches:
            client.post("/import?strict=1", batch, "application/json")


def _query_until(server: Server, done: Callable[[], bool]) -> list[float]:
    times: list[float] = []
    with server.connect() as client:
        while not done():
            times.append(seconds(lambda: client.query(SEGMENT)))
    return times


def latency(settings: Settings, report: Report) -> None:
    """a trivial query's time and the server's memory, over 10,000 queries"""
    report.table(
        "Counting 2,000 events over HTTP", ["Queries", "Median ms", "99th ms", "Memory MB"]
    )
    with _empty_store(settings) as quern, serve(quern) as server, server.connect() as client:
        _import(server, iter([_batch(0)]))
        step = QUERIES // 5
        for total in range(step, QUERIES + 1, step):
            times = [seconds(lambda: client.query(COUNT)) for _ in range(step)]
            cuts = statistics.quantiles(times, n=100)
            memory = megabytes(unmapped_bytes(str(server.process.pid)))
            report.row(f"{total:,}", milliseconds(cuts[49]), milliseconds(cuts[98]), memory)


def intake(settings: Settings, report: Report) -> None:
    """events a second through /import, while queries run"""
    batches = [_batch(number) for number in range(max(1, (settings.events or 2_000_000) // BATCH))]
    events = len(batches) * BATCH
    with _empty_store(settings) as quern, serve(quern) as server, ThreadPoolExecutor() as threads:
        start = time.perf_counter()
        unsent = iter(batches)
        writers = [threads.submit(_import, server, unsent) for _ in range(WRITERS)]
        reader = threads.submit(_query_until, server, lambda: all(w.done() for w in writers))
        for writer in writers:
            writer.result()
        rate = events / (time.perf_counter() - start)
        times = reader.result()
        with server.connect() as client:
            stored = json.loads(client.query(COUNT))
    columns = ["Events", "Events a second", "Queries", "Median query ms", "All stored"]
    report.table(f"/import in batches of {BATCH:,}, from {WRITERS} clients", columns)
    fault = None if stored == [events] else f"the store counts {stored}"
    cells = [f"{rate:,.0f}", str(len(times)), milliseconds(statistics.median(times))]
    report.row(f"{events:,}", *cells, report.check("intake", fault))


class _Writer:
    """Sends numbered batches, and sends one again if the server died before answering."""

    SIZE = 200

    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._next = next(numbers)
        self.acknowledged: list[int] = []

    def send_one(self, server: Server) -> None:
        _import(server, iter([_batch(self._next, self.SIZE)]))
        self.acknowledged.append(self._next)
        self._next = next(self._numbers)

    def send_until_killed(self, server: Server) -> None:
        with contextlib.suppress(OSError, HTTPException):
            while True:
                self.send_one(server)


def _lost_and_doubled(server: Server, writers: list[_Writer]) -> tuple[int, int]:
    with server.connect() as client:
        counts = {row["key"][0]: row["value"] for row in json.loads(client.query(BY_BATCH))}
    acknowledged = [number for writer in writers for number in writer.acknowledged]
    lost = sum(max(0, _Writer.SIZE - counts.get(number, 0)) for number in acknowledged)
    return lost, sum(max(0, count - _Writer.SIZE) for count in counts.values())


def kills(settings: Settings, report: Report) -> None:
    """kill -9 the server 100 times under writes, and count what is lost or doubled"""
    chance = random.Random(settings.seed)
    numbers = itertools.count()
    writers = [_Writer(numbers) for _ in range(WRITERS)]
    checks = []
    with _empty_store(settings) as quern:
        for _ in range(KILLS):
            with serve(quern) as server, ThreadPoolExecutor() as threads:
                checks.append(_lost_and_doubled(server, writers))
                threading.Timer(chance.uniform(0.01, 0.4), server.process.kill).start()
                for sending in [threads.submit(w.send_until_killed, server) for w in writers]:
                    sending.result()
        with serve(quern) as server:
            for writer in writers:
                writer.send_one(server)
            checks.append(_lost_and_doubled(server, writers))
    lost, doubled = map(max, zip(*checks, strict=True))
    events = _Writer.SIZE * sum(len(writer.acknowledged) for writer in writers)
    report.table("Killed under writes", ["Kills", "Acknowledged", "Lost", "Doubled", "Right"])
    fault = f"{lost} events lost and {doubled} doubled" if lost or doubled else None
    report.row(str(KILLS), f"{events:,}", str(lost), str(doubled), report.check("kills", fault))


MODES = {"latency": latency, "intake": intake, "kills": kills}
