#include "experiment/task.hpp"

#include <boost/container_hash/hash.hpp>
#include <set>

#include "base/random.hpp"
#include "experiment/catalogue.hpp"

namespace infodim {
namespace {

/// Without the settings that have the value which `usual` gives for them.
Values without(const Values& task, const auto& usual) {
  const TaskKind* kind = find_kind(task);
  if (!kind) return task;
  Values distinct;
  for (const Setting& setting : kind->settings) {
    const auto found = task.find(setting.name);
    if (found != task.end() && found->second != std::invoke(usual, setting)) distinct.insert(*found);
  }
  for (const Setting* label : labels_of(task)) distinct.emplace(label->name, task.at(label->name));
  if (const auto seed = task.find("seed"); seed != task.end()) distinct.insert(*seed);
  return distinct;
}

}  // namespace

Values GridPoint::distinct() const {
  Values values = without({{"source", kind->source->name}, {"method", kind->method->name}}, &Setting::frozen);
  for (const auto& [setting, value] : changed) values.emplace(setting->name, value);
  return values;
}

Values Task::values() const {
  Values values = point->distinct();
  for (const Setting& setting : point->kind->settings) {
    if (setting.frozen() && applies(setting, values)) values.try_emplace(setting.name, *setting.frozen());
  }
  values["seed"] = seed;
  return values;
}

Values without_defaults(const Values& task) { return without(task, &Setting::fallback); }

std::string identity(const Values& task) { return fingerprint(without(task, &Setting::frozen)); }

GridPoint make_point(const Values& settings) {
  const TaskKind& kind = *find_kind(settings);
  const Needs needs = kind.method->needs(settings);
  thread_local std::set<std::map<std::string, int>> all_lengths;  // Points have few different ones.
  GridPoint point{&kind,
                  {},
                  needs.seconds,
                  needs.bytes,
                  &*all_lengths.insert(needs.series_lengths).first,
                  !needs.shared_samples.empty()};
  const Shape size = kind.source->shape(settings);
  point.shape = boost::hash_value(std::tuple(size.rows, size.x_width, size.y_width, size.binary));
  for (const Setting& setting : kind.settings) {
    const auto found = settings.find(setting.name);
    if (found == settings.end()) continue;
    if (!setting.keeps_shape) boost::hash_combine(point.shape, std::hash<Value>()(found->second));
    if (found->second != setting.frozen() && setting.name != "source" && setting.name != "method") {
      point.changed.emplace_back(&setting, found->second);
    }
  }
  for (const Setting* label : labels_of(settings)) point.changed.emplace_back(label, settings.at(label->name));
  point.changed.shrink_to_fit();
  if (point.shares_samples) point.shape = boost::hash_value(needs.shared_samples);
  return point;
}

}  // namespace infodim
