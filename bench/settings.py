"""What the command line chose."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from bench.dataset import SOURCES, Dataset


@dataclass(frozen=True)
class Settings:
    dir: Path
    events: int | None
    seed: int
    runs: int
    queries: list[str]
    peers: list[str]
    reuse_peers: bool
    quern: Path
    data: Path | None

    def scripts(self, folder: str) -> list[Path]:
        """The chosen scripts in one of the benchmark's folders."""
        paths = sorted((SOURCES / folder).glob("*.js"))
        chosen = [p for p in paths if any(fnmatch(p.stem, pattern) for pattern in self.queries)]
        if not chosen:
            raise SystemExit(f"--queries matches none of: {', '.join(p.stem for p in paths)}")
        return chosen

    def dataset(self, name: str, write: Callable[[Path, int, int], None], events: int) -> Dataset:
        folder = self.dir / f"{name}-{events}-seed{self.seed}"
        return Dataset(folder, events, lambda path: write(path, events, self.seed), self.quern)
