"""The shop's log as an old project holds it: with 2,000 more properties, rare and loosely typed."""

from pathlib import Path

import numpy as np
import polars as pl

from bench import shop_log
from bench.shop_log import json_fields, pick, skewed

PROPERTIES = 2000
# An event draws a property from each of these disjoint sets, or does not, so it has none twice.
SETS = 8

# The JSON text of a value, given a small number.
TYPES = [
    "{}",
    '"option-{}"',
    "{}.25",
    '"{}"',
    "true",
    '["tag-{}","common"]',
    '"2024-06-01T12:00:00"',
    "null",
    '{"id":{},"source":"api"}',
]
NUMBERS = 200
VALUES = pl.Series([text.replace("{}", str(n)) for text in TYPES for n in range(NUMBERS)])
TAGS = ['["sale"]', "[]", '["new","sale"]', '["gift","new","eco"]', '"sale"']


def _loose_values(random: np.random.Generator, usual_type: shop_log.Integers) -> pl.Series:
    """Nine values in ten have their property's usual type, and the rest have any."""
    size = len(usual_type)
    kind = np.where(random.random(size) < 0.9, usual_type, random.integers(len(TYPES), size=size))
    return VALUES.gather(kind * NUMBERS + skewed(random, NUMBERS, size))


def _sparse_fields(random: np.random.Generator, size: int) -> list[pl.Expr]:
    fields = [(0.3, pl.format('"tags":{}', pick(random, TAGS, size)))]
    for offset in range(SETS):
        number = skewed(random, PROPERTIES // SETS, size) * SETS + offset
        values = _loose_values(random, number % len(TYPES))
        fields.append((0.5, pl.format('"attr_{}":{}', pl.Series(number), values)))
    return [pl.when(pl.Series(random.random(size) < share)).then(text) for share, text in fields]


def write_export(folder: Path, events: int, seed: int) -> None:
    shop = shop_log.Shop(events, seed)
    random = np.random.default_rng([seed, PROPERTIES])
    for day in range(shop_log.DAYS):
        frame = shop.day(day)
        fields = [json_fields(frame, frame.columns[1:]), *_sparse_fields(random, len(frame))]
        properties = pl.concat_str(fields, separator=",", ignore_nulls=True)
        shop_log.write_events(frame, properties, folder / f"events-{day:02}.jsonl")
    shop_log.write_profiles(shop, folder / "profiles.jsonl")
