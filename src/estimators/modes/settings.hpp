// The settings of the network that learns the shared modes of two slices.
#pragma once

#include "base/setting.hpp"

namespace infodim::modes {

/// How many modes are reported. The last ones of a network are its least accurate, so it learns more.
inline constexpr int reported = 8;

struct Settings {
  int kz = 16;
  int depth = 2, width = 64;
  double learning_rate = 0.015;
  int batch = 512;
  int steps = 1500;

  static const Declarations<Settings>& declared();
};

}  // namespace infodim::modes
