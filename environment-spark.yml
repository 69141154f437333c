# Spark, for the driver that --cluster submits, for ./dev test-cluster and as a benchmark's peer.
# MinIO stands in for S3 in tests, and is no part of Quern.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - pyspark=4.1
  - openjdk=21
  - minio-server=2025.01
