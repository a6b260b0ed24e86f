# The environment that ./dev creates in .env/. For CUDA, ./dev drops the line marked
# "cpu only" and enables those that start with "cuda:". `./dev install` leaves out those marked "build only".
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=14  # build only
  - gxx_linux-64=14  # build only
  - sysroot_linux-64=2.28  # build only
  - cmake=4.4  # build only
  - ninja=1.13  # build only
  - ccache=4.14  # build only
  - libtorch=2.10=cpu*  # cpu only
  # cuda: - libtorch=2.10=cuda12*
  # cuda: - cuda-version=12.9
  # cuda: - cuda-nvcc  # build only
  # cuda: - cuda-libraries-dev  # build only
  # cuda: - cuda-nvtx-dev  # build only
  # cuda: - cuda-sanitizer-api  # build only
  - openmpi=5.0
  - hdf5=1.14.6=mpi_openmpi*
  - zlib  # HDF5's compiler wrapper, which CMake questions, links it
  - highfive=3.2  # build only
  - libboost-devel=1.91
  - yaml-cpp=0.8
  - muparser=2.3
  - catch2=3.16  # build only
  - libhwy=1.4
  - eigen=5.0  # build only
  - nlohmann_json=3.12  # build only
  - fmt=12.1
  - indicators=2.3  # build only
  - libzip=1.12
  - python=3.12
  - h5py=3.16
  - numpy=2.5
  - pandas=3.0
  - xarray=2026.9
  - matplotlib-base=3.11
  - jinja2=3.1
  - pynwb=3.1
  - scipy=1.18
  - pillow=12.3
  - pytest=9.1  # build only
