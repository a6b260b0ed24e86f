// Corrections to scaling, which fade as L^-omega: a fit that has one, and how far they may move a fit that has none.
#pragma once

#include "scaling/fit.hpp"

namespace infodim::scaling {

/// If the values that the data allow reach a bound or span over a factor of five, omega is undetermined, and the fit
/// holds it at their geometric middle.
struct Omega {
  Fitted fitted;
  bool determined;
  std::array<double, 2> allowed;  ///< Within two standard errors of the best.
};

struct CorrectedFit {
  Fit fit;
  Omega omega;
  /// The fits that the data allow as well: with other forms of G, and with an undetermined omega elsewhere.
  std::vector<MasterCurve> rivals;
};

/// Starts from the plain fit. Empty if too few points stay in the window. Throws BadInput for two sizes, or too many
/// points.
std::optional<CorrectedFit> fit_with_correction(const Curves& curves, const Fit& plain, const Bounds& bounds,
                                                Window window, std::optional<double> fixed_omega);

/// The root-mean-square shift of each parameter, over the corrections that the points allow. A correction lifts and
/// magnifies the master curve, and shifts and stretches x. A stretch can hardly be told from a change of nu, nor a
/// shift from one of Tc, so all four are taken to be of one unknown magnitude, which those that can be seen reveal. The
/// result is large where the sizes visibly disagree, and where they are too alike to show it.
Parameters drift_of(const Curves& points, const MasterCurve& master, const Bounds& bounds);

}  // namespace infodim::scaling
