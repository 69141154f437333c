# The peer of the mining benchmark, which installs it into .env/mining on first use.
channels:
  - conda-forge
dependencies:
  - python
  - pyfim=6.28
