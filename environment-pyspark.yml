# The peer of `./dev bench files`, which installs it into .env/pyspark.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pyspark=4.1
  - openjdk=21
