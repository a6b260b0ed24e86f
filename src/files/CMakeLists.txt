infodim_folder(files numeric infodim_base HighFive::HighFive HDF5::HDF5 MPI::MPI_C PNG::PNG ZLIB::ZLIB
  ${zip_LIBRARY} ${matio_LIBRARY})
target_link_libraries(infodim_files PRIVATE Boost::locale)
target_include_directories(infodim_files SYSTEM PRIVATE ${zip_INCLUDE_DIR} ${matio_INCLUDE_DIR})
target_compile_definitions(infodim_files PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
