# What ./dev package and ./dev install need. They install it into .env/package.
channels:
  - conda-forge
dependencies:
  - rattler-build=0.63
  - patchelf
