// A fit that needs no starting guess and whose window has settled, and the verdict on it.
#pragma once

#include <optional>
#include <string>

#include "scaling/master.hpp"
#include "scaling/options.hpp"

namespace infodim::scaling {

/// A cubic, three parameters and something to check them with.
inline constexpr size_t fewest_points = 8;

/// Above this quality the sizes lie ten error bars apart, which is no collapse, however much scaling has helped.
inline constexpr double worst_quality = 100;

/// How well sizes agree: the measure of Houdayer and Hartmann, which assumes no form for the master curve.
struct Quality {
  double value = undefined;  ///< The mean of the squared deviations that are defined.
  double median = undefined;
  size_t overlapping = 0;  ///< How many are defined.
};

Quality quality(const Curves& curves, const Parameters& parameters);

struct Fit {
  Curves points;  ///< Those used, unscaled.
  MasterCurve master;
  Window window;          ///< The one asked for, widened if need be to hold the points used.
  Quality quality;        ///< Of the points less any correction.
  Quality unscaled;       ///< Of the same points, before any scaling.
  bool settled = true;    ///< Whether the points used are, but for a few, those in the window.
  std::string objection;  ///< Why this is no collapse; empty if it is one.
};

/// Tc may lie up to a quarter of the measured range beyond it, nu from 0.2 to 10, and the exponent within 8 of zero.
Bounds bounds_for(const Curves& curves, const Options& options);

/// Fits the points that the parameters of `start` put in the window, with its correction if it has one, chooses them
/// again, and so on until they repeat; a point at the edge that goes in and out is left out. If the window is about to
/// lose nearly all of them, the latest fit stands. Empty if it holds too few from the start.
std::optional<Fit> fit_from(const Curves& curves, const MasterCurve& start, const Bounds& bounds, Window window);

/// The best of the fits from the global search's candidates.
std::optional<Fit> fit_globally(const Curves& curves, const Bounds& bounds, Window window);

}  // namespace infodim::scaling
