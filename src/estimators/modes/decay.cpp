#include "estimators/modes/decay.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace infodim::modes {
namespace {

constexpr double kept_over_offset = 0.7;
constexpr size_t most_error_blocks = 64;
/// The chance of each false alarm. A campaign makes some thousand of these tests.
constexpr double false_alarm = 1e-5;

}  // namespace

Lags lags_for(double correlation, int distance) {
  int offset = distance;
  while (offset > 0 && std::pow(std::abs(correlation), 1.0 * offset / distance) < kept_over_offset) --offset;
  return {0, distance, offset, offset + distance, offset + 2 * distance};
}

Ratio::Ratio(std::span<const Block> blocks, Lag numerator, Lag denominator) {
  double above = 0, below = 0;
  for (const Block& block : blocks) {
    above += block[numerator];
    below += block[denominator];
  }
  const double ratio = above / below;
  value = std::abs(ratio);
  for (const Block& block : blocks) {
    influences.push_back((block[numerator] - ratio * block[denominator]) / (ratio < 0 ? -below : below));
  }
}

double standard_error(std::vector<double> influences) {
  while (influences.size() > most_error_blocks) {
    std::vector<double> joined((influences.size() + 1) / 2);
    for (size_t i = 0; i < influences.size(); ++i) joined[i / 2] += influences[i];
    influences = std::move(joined);
  }
  const double count = influences.size();
  return std::sqrt(std::inner_product(influences.begin(), influences.end(), influences.begin(), 0.0) * count /
                   (count - 1));
}

bool are_correlated(std::span<const double> influences) {
  const auto products = [&](size_t lag) {
    return std::inner_product(influences.begin() + lag, influences.end(), influences.begin(), 0.0);
  };
  return products(1) * std::sqrt(influences.size()) > 4 * products(0);
}

bool differ(const Ratio& first, const Ratio& second, double share) {
  std::vector<double> influences(first.influences.size());
  std::ranges::transform(first.influences, second.influences, influences.begin(), std::minus());
  const boost::math::students_t chance(std::min(influences.size(), most_error_blocks) - 1.0);
  return std::abs(first.value - second.value) > -quantile(chance, false_alarm / 2) * standard_error(influences) &&
         std::abs(std::log(second.value / first.value)) > share * std::abs(std::log(first.value));
}

}  // namespace infodim::modes
