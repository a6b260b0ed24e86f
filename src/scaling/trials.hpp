// Finished tasks, and the groups of them that may be analysed together.
#pragma once

#include <map>
#include <string>

#include "scaling/curves.hpp"

namespace infodim::scaling {

/// The paper's information gate: below it a spectrum is noise, and its dimension means nothing.
inline constexpr double default_min_bits = 0.5;

struct FinishedTask {
  Values settings;
  Record results;  ///< With the provenance.
  Criticality criticality;
  std::span<const Quantity> columns;  ///< Its method's and its source's.

  /// Each is undefined if the task has none.
  double size() const;
  double control() const;
  const Quantity& about(std::string_view result) const;

  /// A setting, or else a result.
  std::optional<Value> cell(const std::string& name) const;
  bool passes(const Filter& filter) const;
};

/// Then seeds share their sampling error, which their mean does not shrink and their scatter does not show.
bool reads_one_file(const FinishedTask& trial);

using FinishedTasks = std::vector<const FinishedTask*>;

/// Trials that differ only in some settings, of which the seed is always one.
struct Group {
  Values settings;    ///< Those that they share.
  std::string label;  ///< The shared settings that tell this group from the others.
  FinishedTasks trials;
};

/// In order of first appearance.
std::vector<Group> group_by(const FinishedTasks& trials, const std::vector<std::string>& varying);
/// Those that differ only in their size and their control.
std::vector<Group> scaling_groups(const FinishedTasks& trials);
void relabel(std::vector<Group>& groups);

/// Throws BadInput, with the values that there are, if no trial matches.
FinishedTasks select(const FinishedTasks& trials, const Filter& where);

/// The finite number of that name; undefined if there is none.
double lookup(const Values& values, std::string_view name);

bool has_result(const FinishedTasks& trials, std::string_view y);

/// The lowest of the trials' ceilings on y; undefined unless y is a critic's information.
double ceiling_of(const FinishedTasks& trials, std::string_view y);

/// Whether y is a dimension that the seeds of one point hold too little information to show, on average. To gate single
/// seeds would keep the lucky ones.
bool is_gated(const FinishedTasks& point, std::string_view y, double min_bits);

/// By size and control, without those that lack either.
std::map<double, std::map<double, FinishedTasks>> by_point(const FinishedTasks& trials);

/// y against the control for each size, over the points that have it and are not gated.
Curves curves_of(const FinishedTasks& trials, std::string_view y, double min_bits);

/// Empty unless different revisions of an algorithm made these trials.
std::string revision_warning(const FinishedTasks& trials);

/// Empty unless some of the trained tasks had their best epoch last.
std::string training_warning(size_t unfinished, size_t trained);
std::string training_warning(const FinishedTasks& trials);

}  // namespace infodim::scaling
