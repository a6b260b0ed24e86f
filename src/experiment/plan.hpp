// Expands an experiment's grids into tasks, and divides those among independent jobs.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "experiment/catalogue.hpp"
#include "experiment/experiment.hpp"
#include "experiment/task.hpp"

namespace infodim {

struct Plan {
  std::vector<Task> tasks;  ///< Each once. The last setting varies fastest, and the seed faster still.
  std::set<const TaskKind*> kinds;
  std::set<const Setting*> labels;                     ///< The settings that the experiment names itself.
  std::set<std::string> cautions;                      ///< For the user,
  std::map<std::string, std::set<std::string>> files;  ///< as are these: the names, by what was read from them.

  /// The tasks in order of their ids.
  std::vector<const Task*> by_id() const;
};

/// Throws BadInput if a setting is missing, is used by no task, or does not go with another, or if there are too many.
Plan plan_tasks(const Experiment& experiment);

struct Shard {
  int index = 1, count = 1;  ///< The index counts from 1.
};

/// Keeps that share of the tasks. The shares cost about the same, and depend on nothing but the plan.
void keep_shard(Plan& plan, Shard shard);

}  // namespace infodim
