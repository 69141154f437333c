"""Drives Quern's command line."""

import re
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, run

# What this takes is start-up.
NO_EVENTS = 'function main() { return Events({to_date: "2000-01-01"}).map(e => e.name); }'


class QueryError(Exception):
    """The server did not answer a query with a result."""


@dataclass(frozen=True)
class Quern:
    program: Path
    store: Path

    def command(self, verb: str, *arguments: str | Path) -> Command:
        return [self.program, verb, "--store", self.store, *arguments]

    def paths(self, script: Path) -> list[str]:
        """The paths that --explain names for the script's callbacks and accessors, each once."""
        plan = run(self.command("run", script, "--explain")).decode()
        found = re.findall(r"\b(?:filter|map|key|sort|value|reducer): (?:in the )?(\w+)", plan)
        return sorted({*found, *re.findall(r"; (compiled)", plan)})
