infodim_folder(experiment infodim_estimator infodim_scaling yaml-cpp::yaml-cpp)
