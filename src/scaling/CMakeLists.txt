infodim_folder(scaling numeric infodim_data Eigen3::Eigen nlohmann_json::nlohmann_json)
