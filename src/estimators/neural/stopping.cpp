#include "estimators/neural/stopping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace infodim {

void Stopping::record(double held_out_bits) {
  if (!std::isfinite(held_out_bits)) {
    throw std::runtime_error(fmt::format("training diverged in epoch {}; lower learning_rate", epochs() + 1));
  }
  curve_.push_back(held_out_bits);
  const auto better = [&](int best, int epoch) { return best == 0 || smoothed(epoch) > smoothed(best) ? epoch : best; };
  const int settled = epochs() - reach();
  if (settled >= 1) settled_best_ = better(settled_best_, settled);
  best_ = settled_best_;
  for (int epoch = std::max(settled + 1, 1); epoch <= epochs(); ++epoch) best_ = better(best_, epoch);
}

bool Stopping::reaches_fraction(int epoch, int of_epoch) const {
  return smoothed(epoch) >= std::min(smoothed(of_epoch), training_.stop_fraction * smoothed(of_epoch));
}

int Stopping::chosen_epoch() const {
  if (training_.keeps_last) return epochs();
  int epoch = 1;
  while (!reaches_fraction(epoch, best_)) ++epoch;
  return epoch;
}

bool Stopping::may_be_chosen(int epoch) const {
  if (training_.keeps_last) return epoch == training_.epochs;
  if (epoch == settled_best_ || epoch > epochs() - reach()) return true;
  if (epoch > settled_best_ || !reaches_fraction(epoch, settled_best_)) return false;
  for (int earlier = 1; earlier < epoch; ++earlier) {
    if (smoothed(earlier) >= smoothed(epoch)) return false;
  }
  return true;
}

bool Stopping::finished() const {
  return epochs() >= training_.epochs || (training_.stops_early() && epochs() - best_ >= training_.patience);
}

double Stopping::smoothed(int epoch) const {
  std::vector<double> window;
  for (int near = epoch - reach(); near <= epoch + reach(); ++near) {
    window.push_back(curve_[std::clamp(near, 1, epochs()) - 1]);
  }
  std::ranges::nth_element(window, window.begin() + reach());
  return window[reach()];
}

}  // namespace infodim
