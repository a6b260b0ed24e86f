#include "verdict/growth.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <numbers>

namespace infodim::verdict {

Growth growth_of(const Judgement& found) {
  const std::vector<double>& all = found.mi_test_bits.values;
  // Folds differ far more than a fold's own trials do.
  const auto gain_over = [&](const Spread& fewer) {
    std::vector<double> gains(folds);
    for (size_t i = 0; i < all.size(); ++i) gains[i % folds] += (all[i] - fewer.values[i % folds]) * folds / all.size();
    const auto [mean, variance] = boost::math::statistics::mean_and_sample_variance(gains);
    return std::pair(mean, std::sqrt(variance / folds));
  };
  const auto [gain, error] = gain_over(found.half_bits);
  const auto [long_gain, long_error] = gain_over(found.quarter_bits);
  const double bits = found.mi_test_bits.mean;
  // What is still missing, in units of the last doubling's gain.
  constexpr double least = 1, most = 1 / (std::numbers::sqrt2 - 1), middle = (least + most) / 2;
  return {.continues = gain > 0.03 * bits && (gain > 2 * error || long_gain > 3 * long_error),
          .limit_bits = bits + middle * std::max(gain, 0.0),
          .error_bits = std::hypot(found.error_bits, middle * error, (most - middle) * gain)};
}

}  // namespace infodim::verdict
