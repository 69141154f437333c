# The toolchain and the libraries that Quern is built with. ./dev installs them into .env/build.
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - nodejs=24.16
  - libtree-sitter=0.26
  - simdjson=4.6
  - libhwy=1.4
  - libarchive=3.8=lgpl* # The other build links LZO, which is under the GPL.
  - libsqlite=3
  - libarrow=25
  - libparquet=25
  - aws-sdk-cpp=1.11
  - zstd=1.5
  - zlib=1.3
  - cpp-httplib=0.43
  - openssl=3
  - cli11=2.7
  - fmt=12.2
  - libabseil=20260526
  - xxhash=0.8
  - gtest=1.17
  - rapidcheck=2023.4.13
  - curl=8
  - tzdata
