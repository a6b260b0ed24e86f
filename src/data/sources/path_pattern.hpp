// A path that holds the names of settings, as in "{animal}/T{T:.2f}.npy".
#pragma once

#include <array>

#include "base/value.hpp"

namespace infodim {

/// The settings that are such patterns.
inline constexpr std::array path_settings = {"path", "y_path"};

struct Placeholder {
  std::string name;
  std::string format;  ///< Such as ":.2f"; empty if it has none.
};

/// A name begins with a letter, and doubled braces stand for single ones. Other braces are part of the path.
std::vector<Placeholder> placeholders(const std::string& pattern);

/// Those of both of a task's paths.
std::vector<Placeholder> placeholders(const Values& task);

bool is_in_paths(const std::string& name, const Values& task);

/// The file that the task's `path` or `y_path` names. A whole number may be spelt 2 or, as Python does, 2.0. Throws
/// BadSetting.
std::string fill_in(const std::string& setting, const Values& task);

}  // namespace infodim
