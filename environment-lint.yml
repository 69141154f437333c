# The linters and type checkers. ./dev lint installs them into .env/lint.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1
  - clang-22=22.1
  - ruff
  - mypy
  - shellcheck
