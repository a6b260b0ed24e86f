infodim_folder(lattice numeric infodim_kernels Eigen3::Eigen muparser::muparser)
