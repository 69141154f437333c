"""The same map and reduce functions in PySpark: spark_jobs.py PATH

Prints the result and the seconds that the job took, not counting the start of Spark.
"""

import csv
import json
import sys
import time
from collections.abc import Iterable, Iterator
from operator import add

from pyspark import SparkContext  # type: ignore[import-not-found]

Pairs = Iterator[tuple[str, float]]


def map_csv(lines: Iterable[str]) -> Pairs:
    # Spark cuts a file at any line end, so a split can start with the rest of a quoted cell.
    for row in csv.reader(lines):
        if len(row) == 8 and row[0] != "order":
            yield row[3], float(row[6])


def map_json(lines: Iterable[str]) -> Pairs:
    for sale in map(json.loads, lines):
        yield sale["country"], sale["price"]


def map_words(lines: Iterable[str]) -> Pairs:
    for line in lines:
        for word in line.split(" "):
            yield word, 1


def main(path: str) -> None:
    mapper = {"csv": map_csv, "jsonl": map_json, "txt": map_words}[path.rsplit(".")[-1]]
    with SparkContext("local[*]") as spark:
        spark.parallelize(["a b"] * 8).mapPartitions(map_words).reduceByKey(add).collect()
        start = time.perf_counter()
        rows = spark.textFile(path).mapPartitions(mapper).reduceByKey(add, 2).collect()
        print(json.dumps({"seconds": time.perf_counter() - start, "rows": rows}))


if __name__ == "__main__":
    main(sys.argv[1])
