"""Files for the jobs that read no store. Each is ten copies of one random block."""

import io
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

COPIES = 10
COUNTRIES = 60
PRODUCTS = 5_000
VOCABULARY = 50_000
WORDS_A_LINE = 12


def _names(random: np.random.Generator, count: int, shortest: int, longest: int) -> pl.Series:
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    sizes = random.integers(shortest, longest + 1, count)
    return pl.Series(["".join(random.choice(letters, size)) for size in sizes])


def _zipf(random: np.random.Generator, names: pl.Series, count: int) -> pl.Series:
    weights = 1 / np.arange(1, len(names) + 1)
    return names.gather(random.choice(len(names), count, p=weights / weights.sum()))


def _sales(rows: int, seed: int) -> pl.DataFrame:
    random = np.random.default_rng(seed)
    notes = pl.Series([None, None, None, "gift", 'says "leave at door"', "fragile, heavy\nring"])
    seconds = pl.Series(random.integers(1_704_067_200, 1_735_689_600, rows))
    return pl.DataFrame(
        {
            "order": np.arange(rows) + 10_000_000,
            "time": pl.from_epoch(seconds, "s").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
            "customer": "c" + pl.Series(random.integers(0, 1_000_000, rows)).cast(pl.String),
            "country": _zipf(random, _names(random, COUNTRIES, 5, 10), rows),
            "product": _zipf(random, _names(random, PRODUCTS, 8, 16), rows),
            "quantity": random.integers(1, 10, rows),
            "price": random.integers(50, 20_000, rows) / 100,
            "note": notes.gather(random.integers(0, len(notes), rows)),
        }
    )


def _repeat(path: Path, write: Callable[[io.BytesIO], object], header: str = "") -> None:
    block = io.BytesIO()
    write(block)
    with path.open("wb") as file:
        file.write(header.encode())
        for _ in range(COPIES):
            file.write(block.getbuffer())


def write_csv(path: Path, rows: int, seed: int) -> None:
    """About 75 bytes a row. One row in three has quotes, and one in six a quoted line end."""
    sales = _sales(rows // COPIES, seed)
    header = ",".join(sales.columns) + "\n"
    _repeat(path, lambda block: sales.write_csv(block, include_header=False), header)


def write_json_lines(path: Path, rows: int, seed: int) -> None:
    """About 165 bytes a row."""
    _repeat(path, _sales(rows // COPIES, seed).write_ndjson)


def write_text(path: Path, lines: int, seed: int) -> None:
    """About 78 bytes a line, of words whose frequencies follow Zipf's law."""
    random = np.random.default_rng(seed)
    words = _names(random, VOCABULARY, 2, 9)
    columns = {str(i): _zipf(random, words, lines // COPIES) for i in range(WORDS_A_LINE)}
    table = pl.DataFrame(columns)
    _repeat(path, lambda block: table.write_csv(block, include_header=False, separator=" "))
