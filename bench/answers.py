"""Compares the answers of engines that shape and type their rows differently."""

import math
from collections.abc import Iterable, Iterator
from itertools import zip_longest

Cell = float | str
Rows = list[list[Cell]]


def _cells(value: object) -> Iterator[Cell]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            yield from _cells(item)
        return
    text = str(value).lower() if isinstance(value, bool) else str(value)
    try:
        # CSV has no types, and DuckDB's JSON quotes its widest integers.
        yield float(text)
    except ValueError:
        yield text


def to_rows(elements: Iterable[object]) -> Rows:
    """Each element as the list of its leaves, so {key: [a], value: b} equals (a, b). Sorted."""
    rows = [list(_cells(element)) for element in elements]
    return sorted(rows, key=lambda row: [(isinstance(cell, str), cell) for cell in row])


def _same(a: Cell, b: Cell) -> bool:
    if isinstance(a, str) or isinstance(b, str) or (a.is_integer() and b.is_integer()):
        return a == b
    # The order of a floating-point sum moves its last bits.
    return math.isclose(a, b, rel_tol=1e-9)


def difference(actual: Rows, expected: Rows) -> str | None:
    """The first pair of rows that differ, in words."""
    for ours, theirs in zip_longest(actual, expected, fillvalue=list[Cell]()):
        if len(ours) != len(theirs) or not all(map(_same, ours, theirs)):
            return f"{ours or 'no row'} instead of {theirs or 'no row'}"
    return None
