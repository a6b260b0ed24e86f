infodim_folder(bottleneck numeric infodim_data)
