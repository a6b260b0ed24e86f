#include "data/sources/pendulum_motion.hpp"

#include <algorithm>
#include <cmath>

namespace infodim::pendulum {
namespace {

constexpr double gravity = 9.81, single_length = 0.5;
constexpr double length_1 = 0.205, length_2 = 0.179, mass_1 = 0.262, mass_2 = 0.11;

// The double pendulum's kinetic energy is (inertia_1 w1^2 + inertia_2 w2^2) / 2 + coupling w1 w2 cos(a1 - a2), and its
// potential energy -torque_1 cos a1 - torque_2 cos a2.
constexpr double inertia_1 = (mass_1 / 3 + mass_2) * length_1 * length_1, inertia_2 = mass_2 * length_2 * length_2 / 3;
constexpr double coupling = mass_2 * length_1 * length_2 / 2;
constexpr double torque_1 = (mass_1 / 2 + mass_2) * gravity * length_1, torque_2 = mass_2 * gravity * length_2 / 2;

State rates(Kind kind, const State& state) {
  const auto [a1, a2, w1, w2] = state;
  if (kind == Kind::one_arm) return {w1, 0, -1.5 * gravity / single_length * std::sin(a1), 0};
  const double mixed = coupling * std::cos(a1 - a2), swing = coupling * std::sin(a1 - a2);
  const double force_1 = -swing * w2 * w2 - torque_1 * std::sin(a1),
               force_2 = swing * w1 * w1 - torque_2 * std::sin(a2);
  const double determinant = inertia_1 * inertia_2 - mixed * mixed;
  return {w1, w2, (inertia_2 * force_1 - mixed * force_2) / determinant,
          (inertia_1 * force_2 - mixed * force_1) / determinant};
}

State moved(State state, const State& rate, double seconds) {
  for (size_t i = 0; i < state.size(); ++i) state[i] += seconds * rate[i];
  return state;
}

struct Spot {
  double column, row;
};

/// A rod with round ends. Its edge fades over one pixel, so that a frame shows angles finer than its grid.
Spot draw_rod(Spot from, double angle, double length, int grey, int pixels, std::span<uint8_t> frame) {
  const double half_width = 0.04 * pixels, across = std::sin(angle), down = std::cos(angle);
  const Spot to{from.column + length * across, from.row + length * down};
  const auto lowest = [&](double a, double b) {
    return std::max(static_cast<int>(std::min(a, b) - half_width - 1), 0);
  };
  const auto end = [&](double a, double b) {
    return std::min(static_cast<int>(std::max(a, b) + half_width + 2), pixels);
  };
  for (int row = lowest(from.row, to.row); row < end(from.row, to.row); ++row) {
    for (int column = lowest(from.column, to.column); column < end(from.column, to.column); ++column) {
      const double x = column + 0.5 - from.column, y = row + 0.5 - from.row;
      const double along = std::clamp(x * across + y * down, 0.0, length);
      const double distance = std::sqrt(std::pow(x - along * across, 2) + std::pow(y - along * down, 2));
      const double cover = std::min(half_width + 0.5 - distance, 1.0);
      uint8_t& pixel = frame[row * pixels + column];
      if (cover > 0) pixel = static_cast<uint8_t>(std::lround(pixel + cover * (grey - pixel)));
    }
  }
  return to;
}

}  // namespace

State advance(Kind kind, State state) {
  constexpr int steps = 32;  // Of the classical Runge-Kutta method.
  constexpr double step = frame_seconds / steps;
  for (int i = 0; i < steps; ++i) {
    const State k1 = rates(kind, state), k2 = rates(kind, moved(state, k1, step / 2));
    const State k3 = rates(kind, moved(state, k2, step / 2)), k4 = rates(kind, moved(state, k3, step));
    state = moved(moved(moved(moved(state, k1, step / 6), k2, step / 3), k3, step / 3), k4, step / 6);
  }
  return state;
}

void render(Kind kind, const State& state, int pixels, std::span<uint8_t> frame) {
  const double reach = 0.45 * pixels, inner = kind == Kind::one_arm ? 1 : length_1 / (length_1 + length_2);
  std::ranges::fill(frame, 0);
  const Spot elbow = draw_rod({pixels / 2.0, pixels / 2.0}, state[0], inner * reach, 160, pixels, frame);
  if (kind == Kind::two_arms) draw_rod(elbow, state[1], (1 - inner) * reach, 255, pixels, frame);
}

}  // namespace infodim::pendulum
