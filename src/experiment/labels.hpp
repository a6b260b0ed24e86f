// Settings that the user names: a file source's `size: W` and `control: h` make W and h settings of its tasks.
#pragma once

#include <array>

#include "experiment/catalogue.hpp"

namespace infodim {

inline constexpr std::array label_roles = {"size", "control"};

/// Null if the name is the role's usual one, L or T, which is always a setting. The result lasts for ever.
const Setting* label_setting(const std::string& role, const std::string& name);

/// Those that a task's `size` and `control` name.
std::vector<const Setting*> labels_of(const Values& task);

/// Throws BadSetting if the name could not be a column of its own, beside those of this kind of task.
void check_label(const std::string& role, const std::string& name, const TaskKind& kind);

}  // namespace infodim
