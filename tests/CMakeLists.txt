find_package(Catch2 3 REQUIRED)
include(Catch)

add_custom_target(cpp_tests)
infodim_headers(test -O1 <catch2/catch_test_macros.hpp> <catch2/generators/catch_generators.hpp>)
target_link_libraries(test_headers PUBLIC Catch2::Catch2)

# One program for each folder here that mirrors a folder of src/.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources OR NOT TARGET infodim_${folder})
    continue()
  endif()
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE infodim_${folder} Catch2::Catch2WithMain)
  target_include_directories(test_${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test_${folder} PRIVATE INFODIM_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  infodim_compile_as(test_${folder} test)
  add_dependencies(cpp_tests test_${folder})
  catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: " DISCOVERY_MODE PRE_TEST)
endforeach()

add_subdirectory(gpu)

# The program as users run it, on real ranks.
add_library(fault_injector MODULE end_to_end/fault_injector.cpp)
target_link_libraries(fault_injector PRIVATE ${CMAKE_DL_LIBS})
file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(script ${scripts})
  cmake_path(GET script STEM name)
  add_test(NAME "end_to_end: ${name}" COMMAND Python::Interpreter -m pytest -q -rs -p no:cacheprovider ${script})
  # A script that cannot run here (no Slurm, no browser) skips as a whole, for which pytest exits with 5.
  set_tests_properties("end_to_end: ${name}" PROPERTIES SKIP_RETURN_CODE 5 TIMEOUT 900 ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY};PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/analysis")
endforeach()
# The longest start first, so that none runs alone at the end.
foreach(name slurm hosts verdicts reference docs questions)
  set_tests_properties("end_to_end: test_${name}" PROPERTIES COST 1000)
endforeach()
