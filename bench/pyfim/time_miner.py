"""Prints the seconds and the count of one of pyfim's miners. It runs in .env/mining.

Arguments: FILE MINER TARGET MIN_COUNT LIMIT. The miner is ended after LIMIT seconds.
"""

import signal
import sys
import time

import fim  # type: ignore[import-not-found]

path, miner, target, min_count, limit = sys.argv[1:]
with open(path) as file:
    baskets = [[int(item) for item in line.split()] for line in file]
signal.setitimer(signal.ITIMER_REAL, float(limit))
start = time.perf_counter()
spectrum = getattr(fim, miner)(baskets, target=target, supp=-int(min_count), report="#")
seconds = time.perf_counter() - start
signal.setitimer(signal.ITIMER_REAL, 0)
print(seconds, int(sum(spectrum.values())))
