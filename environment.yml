# The environment that ./dev creates in .env/. On a machine with an NVIDIA card, ./dev drops the line marked
# "cpu only" and enables those that start with "cuda:".
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=14
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libtorch=2.10=cpu*  # cpu only
  # cuda: - libtorch=2.10=cuda12*
  # cuda: - cuda-version=12.9
  # cuda: - cuda-nvcc
  # cuda: - cuda-libraries-dev
  # cuda: - cuda-nvtx-dev
  - openmpi=5.0
  - hdf5=1.14.6=mpi_openmpi*
  - zlib  # HDF5's compiler wrapper, which CMake questions, links it
  - highfive=3.2
  - libboost-devel=1.91
  - yaml-cpp=0.8
  - catch2=3.16
  - libhwy=1.4
  - eigen=5.0
  - nlohmann_json=3.12
  - fmt=12.1
  - indicators=2.3
  - python=3.12
  - h5py=3.16
  - numpy=2.5
  - pandas=3.0
  - matplotlib-base=3.11
  - jinja2=3.1
  - pytest=9.1
