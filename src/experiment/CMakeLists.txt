infodim_folder(experiment infodim_estimators infodim_bottleneck infodim_scaling yaml-cpp::yaml-cpp)
