// Runs a test on whichever GPU the program was linked with: the card (card.cpp) or the emulator (../cuda_emulator).
#pragma once

#include <functional>

#include "base/device.hpp"

namespace infodim::testing {

enum class Products { fp32, tf32 };

inline constexpr Device first_gpu{0};

/// For a layer's gradient at the default sizes.
inline constexpr double tf32_gradient_tolerance = 0.0001;

/// Once on a card, or skips if there is none. Twice in the emulator: as a card would, and with unrounded products,
/// where far smaller errors show.
void on_gpu(const std::function<void(Products)>& test);

}  // namespace infodim::testing
