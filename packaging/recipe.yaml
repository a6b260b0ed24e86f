# The conda package. `./dev package` builds the program first, and passes on the versions that it was built with.
package:
  name: infodim
  version: 0.1.0

source:
  path: ../LICENSE

build:
  script: cmake --install "$RECIPE_DIR/../build" --prefix "$PREFIX" --strip

requirements:
  build: [gxx_linux-64, sysroot_linux-64, cmake]
  host: [libtorch, openmpi, hdf5, libboost-devel, yaml-cpp, muparser, libhwy, fmt, libzip, zlib, python]
  # LibTorch is named again with its build, or a program without CUDA may be given gigabytes of it.
  run: ["libtorch ${{ libtorch }}", python, h5py, numpy, pandas >=3, xarray, matplotlib-base, jinja2, pynwb >=3, scipy >=1.15, pillow >=10.1]

tests:
  - script:
      - infodim exact --L 4 --T 2.3
      - python -c "import infodim.readers.frames, infodim.readers.matlab, infodim.readers.nwb"

about:
  license: MIT
  license_file: LICENSE
  summary: Measures how much information two views of a system share, and in how many dimensions
