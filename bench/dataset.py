"""A generated export and each engine's copy of it. Each is made on first use, then kept."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import duckdb

from bench.measure import run, seconds
from bench.quern import Quern
from bench.report import note

SOURCES = Path(__file__).parent
DUCKDB = Path(sys.executable).with_name("duckdb")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def cached(path: Path, make: Callable[[Path], object]) -> Path:
    """Makes `path` unless it exists. A rename keeps an interrupted attempt from being used."""
    if not path.exists():
        note(f"Making {path}")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem(f"{path.stem}_partial")
        remove(partial)
        make(partial)
        partial.rename(path)
    return path


@dataclass(frozen=True)
class Dataset:
    folder: Path
    events: int
    write_export: Callable[[Path], None]
    program: Path

    def export(self) -> Path:
        def make(path: Path) -> None:
            path.mkdir()
            self.write_export(path)

        return cached(self.folder / "export", make)

    def import_quern(self, store: Path) -> float:
        command = Quern(self.program, store).command("import", self.export())
        return seconds(lambda: run(command))

    def import_duckdb(self, database: Path) -> float:
        script = f"SET VARIABLE export = {_sql_string(self.export())};"
        return seconds(lambda: run([DUCKDB, database, "-c", script, "-f", SOURCES / "load.sql"]))

    def quern(self) -> Quern:
        return Quern(self.program, cached(self.folder / "store", self.import_quern))

    def duckdb_loaded(self) -> Path:
        return cached(self.folder / "loaded.duckdb", self.import_duckdb)

    def duckdb_tuned(self) -> Path:
        def make(path: Path) -> None:
            with duckdb.connect(path) as connection:
                attach(connection, self.duckdb_loaded(), "loaded")
                connection.execute((SOURCES / "tune.sql").read_text())

        return cached(self.folder / "tuned.duckdb", make)

    def parquet(self, table: str) -> Path:
        """A table of the tuned database, for Polars."""

        def make(path: Path) -> None:
            with duckdb.connect(self.duckdb_tuned(), read_only=True) as connection:
                connection.table(table).write_parquet(str(path))

        return cached(self.folder / f"{table}.parquet", make)


def _sql_string(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def attach(connection: duckdb.DuckDBPyConnection, database: Path, name: str) -> None:
    connection.execute(f"ATTACH {_sql_string(database)} AS {name} (READ_ONLY)")
