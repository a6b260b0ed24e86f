# The conda package, for CPUs. `./dev package` builds it with the versions in environment.yml.
package:
  name: infodim
  version: 0.1.0

source:
  path: ..

build:
  script: |
    cmake -S . -B build-package -G Ninja $CMAKE_ARGS -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX="$PREFIX" \
      -DCMAKE_PREFIX_PATH="$PREFIX" -DPython_EXECUTABLE="$PYTHON"
    cmake --build build-package --parallel "$CPU_COUNT"
    cmake --install build-package --strip

requirements:
  build: [gcc_linux-64, gxx_linux-64, sysroot_linux-64, cmake, ninja]
  host: [libtorch, openmpi, hdf5, zlib, highfive, libboost-devel, yaml-cpp, libhwy, eigen, nlohmann_json, fmt,
         indicators, libzip, libmatio, libpng, python]
  run: [python, h5py, numpy, pandas >=3, xarray, matplotlib-base, jinja2]

tests:
  - script:
      - infodim exact --L 4 --T 2.3
      - python -c "import infodim"

about:
  license: MIT
  license_file: LICENSE
  summary: Measures how much information two views of a system share, and in how many dimensions
