// Settings that the user names: every name in a file source's paths, and those that its `size` and `control` give.
#pragma once

#include <array>

#include "experiment/catalogue.hpp"

namespace infodim {

inline constexpr std::array label_roles = {"size", "control"};

/// L, T and the seed are no labels, since they are always settings.
bool is_label(const std::string& name);

/// The result lasts for ever. A size is 1 or more.
const Setting* label_setting(const std::string& name, Setting::Type type, bool is_size = false);

/// Those that a task has, each once.
std::vector<const Setting*> labels_of(const Values& task);

/// Throws BadInput if it could not be a column of its own, beside those of this kind of task.
void check_label(const std::string& name, bool is_text, const TaskKind& kind);

}  // namespace infodim
