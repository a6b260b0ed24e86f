// Runs a test on whichever GPU the program was linked with: the card (card.cpp) or the emulator (../cuda_emulator).
#pragma once

#include <functional>

#include "base/device.hpp"

namespace infodim::testing {

enum class Products { fp32, tf32 };

inline constexpr Device first_gpu{0};

/// For a layer's gradient at the default sizes. Rounding moves a few units across the activation's kink, which in the
/// emulator changes it by 2.3 to 5.1% for L from 13 to 133, against under 0.01% without rounding. A card adds in
/// another order, and so moves other units: this is twice the most that was seen.
inline constexpr double tf32_gradient_tolerance = 0.1;

/// Once on a card, or skips if there is none. Twice in the emulator: as a card would, and with unrounded products,
/// where far smaller errors show.
void on_gpu(const std::function<void(Products)>& test);

}  // namespace infodim::testing
