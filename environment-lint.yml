# The linters and type checkers. ./dev lint installs them into .env/lint.
channels:
  - conda-forge
dependencies:
  - clang-tools=22.1
  - clang-22=22.1
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
