infodim_folder(base fmt::fmt Boost::headers Threads::Threads)
target_include_directories(infodim_base PUBLIC ${PROJECT_SOURCE_DIR}/src)
