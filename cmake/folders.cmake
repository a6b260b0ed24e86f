# How the folders of src/ are compiled. Those that compute are `numeric`. Those that arrange and print are `clerical`,
# and are optimised less, which builds much faster. Each kind shares one set of precompiled headers.
set(common_headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex> <numeric> <optional>
  <set> <span> <string> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)

# A library of nothing but precompiled headers. They serve only code that is compiled with the same flags and macros.
function(infodim_headers kind optimisation)
  file(CONFIGURE OUTPUT ${kind}_headers.cc CONTENT "")
  add_library(${kind}_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${kind}_headers.cc)
  target_link_libraries(${kind}_headers PUBLIC fmt::fmt HDF5::HDF5 MPI::MPI_C Threads::Threads)
  target_compile_options(${kind}_headers PUBLIC ${optimisation})
  target_precompile_headers(${kind}_headers PRIVATE ${common_headers} ${ARGN})
endfunction()

function(infodim_compile_as target kind)
  target_link_libraries(${target} PRIVATE ${kind}_headers)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${kind}_headers)
  endif()
  # As one translation unit, so that each header is read and each template made once. A checker needs each file alone.
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS AND NOT kind STREQUAL test)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    target_compile_options(${target} PRIVATE -fPIC)  # As the headers were compiled, and not -fPIE.
  endif()
endfunction()

infodim_headers(numeric "")
infodim_headers(clerical -O1)

# One library of the .cpp files below the current folder, which names the folders that it uses.
function(infodim_folder name kind)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX /torch/)
  add_library(infodim_${name} STATIC ${sources})
  target_link_libraries(infodim_${name} PUBLIC ${ARGN})
  infodim_compile_as(infodim_${name} ${kind})
endfunction()
