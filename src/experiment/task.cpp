#include "experiment/task.hpp"

#include <fmt/format.h>

#include "base/random.hpp"
#include "experiment/catalogue.hpp"

namespace infodim {

Values Task::values() const {
  Values values = point->distinct;
  for (const Setting& setting : find_kind(values)->settings) {
    if (setting.fallback && applies(setting, values)) values.try_emplace(setting.name, *setting.fallback);
  }
  values["seed"] = seed;
  return values;
}

Values without_defaults(const Values& task) {
  const TaskKind* kind = find_kind(task);
  if (!kind) return task;
  Values distinct;
  for (const Setting& setting : kind->settings) {
    const auto found = task.find(setting.name);
    if (found != task.end() && found->second != setting.fallback) distinct.insert(*found);
  }
  if (const auto seed = task.find("seed"); seed != task.end()) distinct.insert(*seed);
  return distinct;
}

std::string identity(const Values& task) { return fingerprint(without_defaults(task)); }

GridPoint make_point(const Values& settings) {
  const TaskKind& kind = *find_kind(settings);
  GridPoint point{without_defaults(settings), kind.method->needs(settings)};
  const Shape size = kind.source->shape(settings);
  point.shape = fmt::format("{} {} {} {}", size.rows, size.x_width, size.y_width, size.binary);
  for (const Setting& setting : kind.settings) {
    const auto found = settings.find(setting.name);
    if (!setting.keeps_shape && found != settings.end()) point.shape += " " + to_text(found->second);
  }
  if (!point.needs.shared_samples.empty()) point.shape = point.needs.shared_samples;
  return point;
}

}  // namespace infodim
