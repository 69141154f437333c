"""Markdown tables go to standard output, and progress and faults to standard error."""

import sys


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.1f}"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f}"


class Report:
    """Prints each row as it is measured, and remembers whether anything was wrong."""

    def __init__(self) -> None:
        self.faults = 0
        self._widths: list[int] = []

    def table(self, title: str, columns: list[str]) -> None:
        print(f"\n{title}\n")
        self._widths = [28, *(max(len(column), 7) for column in columns[1:])]
        self.row(*columns)
        self.row("-" * self._widths[0], *("-" * (width - 1) + ":" for width in self._widths[1:]))

    def row(self, label: str, *cells: str) -> None:
        padded = [cell.rjust(width) for cell, width in zip(cells, self._widths[1:], strict=True)]
        print("|", " | ".join([label.ljust(self._widths[0]), *padded]), "|", flush=True)

    def check(self, subject: str, fault: str | None) -> str:
        """Counts and shows a fault, if there is one. Returns the table's cell for the check."""
        if fault is None:
            return "yes"
        self.faults += 1
        note(f"{subject}: {fault}")
        return "NO"
