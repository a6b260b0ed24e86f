# What `./dev package` and `./dev install` need besides environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
  - patchelf
