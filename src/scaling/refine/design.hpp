// Where to measure next: across a bracket while there is no fit, and else where the error of Tc falls most.
#pragma once

#include "scaling/collapse.hpp"
#include "scaling/refine/locate.hpp"

namespace infodim::scaling {

/// Further seeds at one point, which may be a new one.
struct Batch {
  double size, control;
  int seeds;
};

struct Limits {
  std::vector<double> sizes;    ///< Rising.
  int seeds = 2;                ///< Of a new point.
  bool seeds_help = true;       ///< Not if they all read one file.
  double finest_step = 0;       ///< Of the control, as a file's name may set.
  std::optional<size_t> tasks;  ///< In all. By default, as many as halve the statistical error of Tc.
};

struct Design {
  std::vector<Batch> batches;         ///< By size and control.
  double expected_error = undefined;  ///< Statistical, of Tc, once they have run; undefined for a scan.
};

/// Even steps across the bracket, or across a size's own window around its middle if that is wider.
Design scan(const Curves& curves, const Location& bracket, Window window, double nu_value, const Limits& limits);

/// Fills the holes in each size's window. Then adds seeds greedily, a batch at a time, wherever the curvature of
/// chi-squared promises the largest fall in the variance of Tc.
Design sharpen(const Curves& curves, const Collapse& collapse, const Limits& limits);

}  // namespace infodim::scaling
