infodim_folder(base numeric fmt::fmt Eigen3::Eigen Boost::headers Threads::Threads)
target_include_directories(infodim_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
