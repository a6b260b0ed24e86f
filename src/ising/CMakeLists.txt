infodim_folder(ising infodim_base Eigen3::Eigen)
