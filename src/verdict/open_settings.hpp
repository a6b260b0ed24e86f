// The settings of the critic and its training that a user may change without changing what a verdict means.
#pragma once

#include <array>

#include "estimators/neural/settings.hpp"

namespace infodim::verdict {

inline std::vector<Setting> open_settings() {
  std::vector<Setting> settings = settings_of<Architecture, Training>();
  // The verdict's thresholds are those of InfoNCE at its best epoch.
  std::erase_if(settings, [](const Setting& setting) {
    return std::ranges::count(std::array{"objective", "clip", "steps", "keep_epoch", "stop_fraction", "trace"},
                              setting.name) > 0;
  });
  return settings;
}

}  // namespace infodim::verdict
