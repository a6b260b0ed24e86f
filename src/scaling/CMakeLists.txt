infodim_folder(scaling numeric infodim_base Eigen3::Eigen nlohmann_json::nlohmann_json)
