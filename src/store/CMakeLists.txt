infodim_folder(store clerical infodim_experiment HighFive::HighFive HDF5::HDF5 MPI::MPI_C)
target_compile_definitions(infodim_store PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
