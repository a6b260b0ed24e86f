// The global search that spares the user a starting guess.
#pragma once

#include "scaling/master.hpp"

namespace infodim::scaling {

/// Scores parameters by how much better the other sizes predict each point with scaling than without. A point outside
/// the window or the overlap gains nothing, so shedding points never pays; the loss is logarithmic, so neither a few
/// precise points nor a region that does not scale can decide the matter.
class Search {
 public:
  Search(const Curves& curves, Window window);

  double gain(const Parameters& parameters) const;

  /// The few highest local maxima of the gain.
  std::vector<Parameters> candidates(const Bounds& bounds) const;

 private:
  struct Scored {
    Parameters parameters;
    double gain;
  };
  Scored score(double critical, double nu_value, const Bounds& bounds) const;
  Scored climb(Scored start, double tc_step, double nu_ratio, const Bounds& bounds) const;

  Curves curves_;  ///< Thinned, if there are many points.
  Window window_;
  std::vector<double> unscaled_losses_;
};

}  // namespace infodim::scaling
