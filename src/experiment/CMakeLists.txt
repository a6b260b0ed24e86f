infodim_folder(experiment infodim_estimator infodim_bottleneck infodim_scaling yaml-cpp::yaml-cpp)
