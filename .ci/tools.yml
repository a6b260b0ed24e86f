# The checkers that ./dev lint installs in .env-lint/, and the packages whose types mypy reads.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang=22
  - clang-format=22
  - clang-tools=22
  - ruff=0.16
  - mypy=2.3
  - numpy
  - matplotlib-base
  - jinja2
