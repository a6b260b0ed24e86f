infodim_folder(campaign clerical infodim_experiment infodim_store indicators::indicators)

set(version_file ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
add_custom_target(infodim_version BYPRODUCTS ${version_file} COMMENT "Checking the commit"
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${version_file}
          -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake)
target_sources(infodim_campaign PRIVATE ${version_file})
set_source_files_properties(${version_file} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
