"""The public sets of baskets, and a synthetic one of any size."""

import gzip
import shutil
from pathlib import Path

import duckdb
import numpy as np

from bench.settings import Settings


def public(settings: Settings, name: str) -> Path:
    """An unpacked copy of NAME.*.gz, from the folder baskets or events of --data."""
    if settings.data is None:
        raise SystemExit("this mode needs --data DIR; docs/benchmarks.md lists its files")
    packed = next(settings.data.glob(f"*/{name}.*.gz"), None)
    if packed is None:
        raise SystemExit(f"{settings.data} has no {name}")
    path = settings.dir / "baskets" / packed.stem
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(packed) as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    return path


def synthetic(settings: Settings, baskets: int, products: int) -> Path:
    """Baskets of about ten items: popular products, each often followed by a related one."""
    path = settings.dir / "baskets" / f"synthetic-{baskets}-{products}-seed{settings.seed}.txt"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(settings.seed)
    related = random.permutation(products)
    words = np.array([f"{item:05d} " for item in range(products)], dtype="S6")
    partial = path.with_suffix(".partial")
    with partial.open("wb") as file:
        for done in range(0, baskets, 100_000):
            ends = np.cumsum(random.geometric(0.1, min(100_000, baskets - done)))
            items = (products * random.random(ends[-1]) ** 3).astype(np.int64)
            for _ in range(2):
                follows = np.flatnonzero(random.random(ends[-1] - 1) < 0.2)
                items[follows + 1] = related[items[follows]]
            text = words[items].view(np.uint8)
            text[ends * 6 - 1] = ord("\n")
            file.write(text.tobytes())
    return partial.rename(path)


def order_lines(settings: Settings, baskets: int, products: int) -> Path:
    """Ten lines for each basket, in no order."""
    path = settings.dir / "baskets" / f"orders-{baskets}-{products}-seed{settings.seed}.csv"
    if not path.exists():
        duckdb.sql(
            f"""COPY (SELECT hash(range, {settings.seed}) % {baskets} AS "order",
                  floor({products} * pow(hash(range, 0, {settings.seed}) / 2^64, 3))::INT AS sku
                FROM range({10 * baskets})) TO '{path}'"""
        )
    return path
