infodim_folder(estimators numeric infodim_data ${CMAKE_DL_LIBS})

# Loading LibTorch takes half a second from a local disk and far longer from a cluster's, so the code that needs it is
# a module, which neural/backends.cpp loads on first use.
file(GLOB libtorch_sources CONFIGURE_DEPENDS */torch/*.cpp)
add_library(infodim_libtorch MODULE ${libtorch_sources})
target_link_libraries(infodim_libtorch PRIVATE ${TORCH_LIBRARIES})
target_include_directories(infodim_libtorch PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(infodim_libtorch PRIVATE -O1)
# As one translation unit, so that LibTorch's headers are read once. A checker needs each file on its own.
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set_target_properties(infodim_libtorch PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_link_options(infodim_libtorch PRIVATE LINKER:--no-undefined)
add_dependencies(infodim_estimators infodim_libtorch)
