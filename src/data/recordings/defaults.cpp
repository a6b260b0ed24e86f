#include "data/recordings/defaults.hpp"

namespace infodim {

Values recording_defaults() {
  return {{"linear", "true"},
          {"test", 1.0 / held_out_parts},
          {"batch", auto_value},
          {"epochs", auto_value},
          {"patience", auto_value}};
}

Values frame_defaults(const Pairs& pairs) {
  if (!pairs.are_frames() || pairs.x.recording != pairs.y.recording) return {};
  // The linear critic's many smooth modes would hide the dimension that a network's embedding shows.
  return {{"linear", "false"}, {"siamese", "true"}, {"layer_norm", "true"}};
}

// What matters to learning is the number of steps, so small data get small batches and many epochs.
Values with_schedule(Values settings, int train_rows) {
  const int batch = std::clamp(train_rows / 8, 16, 128), steps = std::max(train_rows / batch, 1);
  const Values schedule = {{"batch", 1.0 * batch},
                           {"epochs", std::clamp(4000.0 / steps, 100.0, 500.0)},
                           {"patience", std::clamp(300.0 / steps, 5.0, 40.0)}};
  for (auto& [name, value] : settings) {
    if (value == Value(auto_value) && schedule.contains(name)) value = schedule.at(name);
  }
  return settings;
}

}  // namespace infodim
