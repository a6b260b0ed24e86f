// Chooses the form of a correction to scaling, and finds what the data say about its exponent.
#pragma once

#include "scaling/fit.hpp"

namespace infodim::scaling {

inline constexpr size_t most_corrected_points = 5000;

struct CorrectedFit {
  Fit fit;
  /// Those within two standard errors of the best. If they reach a bound or span over a factor of five, omega is
  /// undetermined, and the fit holds it at their geometric middle.
  std::array<double, 2> allowed_omegas{};
  bool omega_is_determined = true;
  /// The fits that the data allow as well: with other forms of G, and with an undetermined omega elsewhere.
  std::vector<MasterCurve> rivals;
};

/// Starts from the plain fit. Empty if too few points stay in the window.
std::optional<CorrectedFit> fit_with_correction(const Curves& curves, const Fit& plain, const Bounds& bounds,
                                                Window window, std::optional<double> fixed_omega);

}  // namespace infodim::scaling
