infodim_folder(experiment clerical infodim_verdict infodim_bottleneck infodim_scaling yaml-cpp::yaml-cpp)
