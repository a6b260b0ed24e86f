# Finds LibTorch, and decides whether and for which cards the CUDA kernels are built. A CUDA LibTorch's package enables
# the language itself, adds its own targets to CMAKE_CUDA_FLAGS and turns CMAKE_CUDA_ARCHITECTURES off. None of
# LibTorch's headers passes through nvcc here, so all of that is undone.
set(infodim_cuda_architectures "${CMAKE_CUDA_ARCHITECTURES}")
if(NOT infodim_cuda_architectures)
  set(infodim_cuda_architectures "$ENV{CUDAARCHS}")
endif()
if(NOT infodim_cuda_architectures)
  set(infodim_cuda_architectures 80-real 90)  # Newer cards compile the PTX for 90 when the program starts.
endif()
# Enabling the language would otherwise cache nvcc's own default, which the next run would take for the user's choice.
set(CMAKE_CUDA_ARCHITECTURES "${infodim_cuda_architectures}" CACHE STRING "The cards to compile the kernels for")

if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
if(NOT DEFINED ENV{NVCC_CCBIN})  # The package runs nvcc without -ccbin, which then looks for a gcc on PATH.
  set(ENV{NVCC_CCBIN} ${CMAKE_CXX_COMPILER})
endif()
set(TORCH_CUDA_ARCH_LIST 8.0)  # Unused, but without it the package probes for a card, and guesses if there is none.
find_package(Torch REQUIRED)
unset(CMAKE_CUDA_ARCHITECTURES)  # Uncovers the cached value.
unset(CMAKE_CUDA_FLAGS)

set(torch_has_cuda OFF)
if(TARGET torch_cuda AND CMAKE_CUDA_COMPILER)
  set(torch_has_cuda ON)
endif()
option(INFODIM_CUDA "Build the CUDA kernels" ${torch_has_cuda})
if(INFODIM_CUDA)
  enable_language(CUDA)
  if(infodim_cuda_architectures STREQUAL "80-real;90" AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND infodim_cuda_architectures 100-real 120-real)  # Blackwell.
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)  # So that the program starts on a node with no toolkit and no driver.
endif()
