infodim_folder(ising infodim_kernels Eigen3::Eigen)
