// What a way of estimating provides, and the table of methods. Each is defined in methods/.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "base/device.hpp"
#include "base/setting.hpp"

namespace infodim {

/// What a task will need, known before it runs.
struct Needs {
  double seconds = 0;  ///< On one core, roughly: it orders and groups the tasks, and is rescaled by measurement.
  double bytes = 0;    ///< Of the host's memory, when it runs on the CPU.
  std::map<std::string, int> series_lengths;  ///< The most that each of its series can hold.
  /// Unless it is empty, tasks that agree in this and in their seed share costly samples, and so gain by running
  /// together even on a CPU.
  std::string shared_samples;
  double shared_bytes = 0;  ///< The part of `bytes` that such a group takes only once.
};

/// Receives each task of a group as it ends, by its position in the group: its results, or else why it failed.
using Deliver = std::function<void(size_t position, Record results, std::exception_ptr failure)>;

/// Each function takes tasks' resolved settings, `seed` among them.
struct Method {
  std::string name;
  std::string help;
  int revision;  ///< Raise it when the same settings come to give other results.
  std::vector<Setting> settings;
  std::vector<std::string> ignores;  ///< The source's settings that do not apply: NAME, or SOURCE.NAME.
  bool uses_views = true;            ///< If not, the source's view settings do not apply either.
  Values defaults;                   ///< Its own, for settings of the sources, named likewise.
  std::vector<Quantity> results;
  std::vector<Quantity> series;

  /// Throws BadSetting if the settings do not go together.
  Needs (*needs)(const Values& task);
  /// Computes one task on the calling thread. The results include the source's observables.
  Record (*run)(const Values& task, const Device& device) = nullptr;
  /// Instead of that: computes tasks of one GridPoint::shape, which come in groups on a GPU or if they share samples.
  /// Throws std::bad_alloc if they do not fit; the rest are then tried in halves.
  void (*run_together)(std::span<const Values> tasks, const Device& device, const Deliver& deliver) = nullptr;
  bool uses_gpu = true;  ///< If not, a GPU worker runs its tasks on its host threads.
  /// Defaults that depend on the task's other settings, for those that the experiment leaves open.
  Values (*open_defaults)(const Values& task) = [](const Values&) { return Values(); };
};

const std::vector<Method>& methods();

/// The method that the task names.
const Method& method_of(const Values& task);

}  // namespace infodim
