// Every setting that an experiment may name, and which of them apply to a task.
#pragma once

#include <array>
#include <vector>

#include "data/source.hpp"
#include "experiment/method.hpp"

namespace infodim {

/// Each name once: `source`, the sources' settings, `method`, then the methods'.
const std::vector<Setting>& all_settings();

/// Null if there is none.
const Setting* find_setting(std::string_view name);

/// As parse_value(), but a number may be in the range of any source or method that has a setting of this name.
Value parse_for_any_task(const Setting& setting, std::string_view typed);

/// It is given as `seeds`, outside any section.
const Setting& seed_setting();

/// What the tasks of one source and one method have.
struct TaskKind {
  const Source* source;
  const Method* method;
  std::vector<Setting> settings;  ///< In the order of all_settings(), each with the default that it has here.
  std::vector<Quantity> results;  ///< The method's, and the source's observables.
};

const std::vector<TaskKind>& task_kinds();

/// Null if the task names a source or a method that this release lacks.
const TaskKind* find_kind(const Values& task);

/// What every ended task records besides its results.
const std::vector<Quantity>& provenance_columns();

/// Labels are settings that the user names: every name in a file source's paths or in a formula, and those that these
/// two give.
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
