infodim_folder(experiment clerical infodim_estimators infodim_bottleneck infodim_scaling yaml-cpp::yaml-cpp)
