file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(infodim ${sources})
target_link_libraries(infodim PRIVATE infodim_bench infodim_campaign infodim_report infodim_verdict Boost::program_options)
infodim_compile_as(infodim clerical)
set_source_files_properties(parts/drawing.cpp PROPERTIES COMPILE_DEFINITIONS
  "INFODIM_PYTHON=\"${Python_EXECUTABLE}\";INFODIM_SITE_DIR=\"${site_dir}\";INFODIM_ANALYSIS_DIR=\"${PROJECT_SOURCE_DIR}/analysis\"")

# `submit` carries the batch scripts inside the program.
foreach(kind cpu gpu)
  set(script ${PROJECT_SOURCE_DIR}/slurm/${kind}.sbatch)
  file(READ ${script} ${kind}_script)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
endforeach()
file(CONFIGURE OUTPUT batch_templates.cc @ONLY CONTENT [[
namespace infodim::cli {

extern const char* const cpu_template = R"script(@cpu_script@)script";
extern const char* const gpu_template = R"script(@gpu_script@)script";
}
]])
target_sources(infodim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/batch_templates.cc)
