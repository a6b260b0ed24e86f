// A single or double pendulum of uniform rods, without friction: its motion, and its picture.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace infodim::pendulum {

enum class Kind { one_arm, two_arms };

/// The two angles from straight down, then their speeds in radians a second. A single pendulum uses the first of each.
using State = std::array<double, 4>;

inline constexpr double frame_seconds = 1.0 / 60;

/// One frame later.
State advance(Kind kind, State state);

/// Into a square frame of grey levels, with the pivot at its centre.
void render(Kind kind, const State& state, int pixels, std::span<uint8_t> frame);

}  // namespace infodim::pendulum
