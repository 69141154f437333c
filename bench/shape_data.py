"""Logs of awkward shapes. All have the same fields, so that one query runs on each."""

from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.dataset import cached
from bench.measure import run
from bench.quern import Quern

START = 1_704_067_200_000  # 2024-01-01
DAY = 86_400_000
_TWO_WORDS = "word(i, 10) || ' ' || word(i, 12) || ' '"
_EVENTS = ["view", "view", "view", "search", "cart", "buy", "rate"]
SET_UP = """
SET enable_progress_bar = false;
CREATE MACRO pick(i, salt, n) AS (hash(i * 64 + salt + getvariable('seed')) >> 1)::BIGINT % n;
CREATE MACRO skewed(i, salt, n) AS pick(i, salt, 1 + pick(i, salt + 1, n));
CREATE MACRO word(i, salt) AS to_hex(skewed(i, salt, 30000) * 7919);
"""


@dataclass(frozen=True)
class Shape:
    """SQL for the parts of row `i` that differ between shapes."""

    user: str = "pick(i, 0, users)"
    days: int = 90
    note: str = f"{_TWO_WORDS} || word(i, 14)"
    more_properties: str = ""


_TEN_OF_5000 = ", ".join(
    f"""'"p{n}_' || pick(i, {20 + n}, 500) || '":' || i % 97""" for n in range(10)
)
SHAPES = {
    "even": Shape(),
    "whale": Shape(user="if(i % 2 = 0, 0, pick(i, 0, users))"),
    "singles": Shape(user="i"),
    "wide": Shape(more_properties=f"('{{' || concat_ws(',', {_TEN_OF_5000}) || '}}')::JSON"),
    "long": Shape(note=f"repeat({_TWO_WORDS}, if(i % 1000 = 0, 5000, 25)) || word(i, 14)"),
    "decade": Shape(days=3653),
}


@dataclass(frozen=True)
class Log:
    """One shape at one size. Each file is made on first use, then kept."""

    shape: Shape
    rows: int
    seed: int
    folder: Path
    program: Path

    def _write(self, name: str, query: str, options: str = "") -> Path:
        def make(path: Path) -> None:
            with duckdb.connect() as connection:
                connection.execute(f"SET VARIABLE seed = {self.seed << 40}; {SET_UP}")
                connection.execute(f"COPY ({query}) TO ? {options}", [str(path)])

        return cached(self.folder / name, make)

    def _events(self, first: int, count: int) -> str:
        shape = self.shape
        return f"""
            SELECT {_EVENTS}[1 + pick(i, 1, {len(_EVENTS)})] AS event,
                'u' || {shape.user} AS distinct_id,
                {START} + (i / {self.rows} * {shape.days * DAY})::BIGINT AS time,
                pick(i, 2, 20000) / 100 AS amount,
                'c' || skewed(i, 3, 60) AS country,
                '/item/' || skewed(i, 5, 3000) AS page,
                {shape.note} AS note
                {shape.more_properties and f", {shape.more_properties} AS properties"}
            FROM range({first}, {first + count}) t(i), (SELECT {self.rows // 40 + 1} AS users)"""

    def table(self, extension: str) -> Path:
        return self._write(f"events.{extension}", self._events(0, self.rows))

    def next_day(self) -> Path:
        return self._write(
            "next.parquet", self._events(self.rows, self.rows // self.shape.days + 1)
        )

    def profiles(self) -> Path:
        query = f"""
            SELECT 'u' || i AS distinct_id, 18 + pick(i, 0, 50) AS age,
                'plan' || pick(i, 1, 4) AS plan
            FROM range({self.rows // 40 + 1}) t(i)"""
        return self._write("profiles.parquet", query)

    def quern(self) -> Quern:
        def make(path: Path) -> None:
            quern = Quern(self.program, path)
            run(quern.command("import", self.table("parquet")))
            run(quern.command("import", "--people", self.profiles()))

        return Quern(self.program, cached(self.folder / "store", make))
