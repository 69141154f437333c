# The benchmark's peers, and what it generates data with. ./dev bench installs them into .env/bench.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - duckdb-cli=1.5.1
  - python-duckdb=1.5.1
  - polars=1.44
  - numpy=2.5
