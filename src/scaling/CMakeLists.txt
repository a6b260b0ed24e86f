infodim_folder(scaling infodim_base Eigen3::Eigen nlohmann_json::nlohmann_json)
