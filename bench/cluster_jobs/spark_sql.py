"""Runs a query twice in Spark SQL: spark_sql.py MASTER PARQUET_FOLDER QUERY.sql

Prints the result and the seconds of each run, not counting the start of Spark.
"""

import json
import sys
import time
from pathlib import Path

from pyspark.sql import SparkSession  # type: ignore[import-not-found]


def main(master: str, parquet: str, query: str) -> None:
    builder = SparkSession.builder.master(master).config("spark.executor.memory", "5g")
    with builder.config("spark.sql.shuffle.partitions", "8").getOrCreate() as spark:
        spark.read.parquet(parquet).createTempView("events")
        spark.sql("SELECT name, count(*) FROM events TABLESAMPLE (9 ROWS) GROUP BY name").collect()
        seconds = []
        for _ in range(2):
            start = time.perf_counter()
            rows = spark.sql(Path(query).read_text()).collect()
            seconds.append(time.perf_counter() - start)
        print(json.dumps({"seconds": seconds, "rows": rows}))


if __name__ == "__main__":
    main(*sys.argv[1:])
