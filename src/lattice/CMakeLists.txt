infodim_folder(lattice infodim_kernels Eigen3::Eigen)
