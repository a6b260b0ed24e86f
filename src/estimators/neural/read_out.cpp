#include "estimators/neural/read_out.hpp"

#include "estimators/dimension/spectrum.hpp"
#include "estimators/neural/evaluation.hpp"

namespace infodim {

void read_out(EndedTrial ended, const GroupSettings& settings, const Receiver& receive) {
  Estimate& estimate = ended.estimate;
  estimate.spectrum = singular_values(ended.covariance);
  const auto finite = [](double value) { return std::isfinite(value); };
  if (!ended.failure && !(finite(estimate.mi_bits) && std::ranges::all_of(estimate.spectrum, finite))) {
    ended.failure = std::make_exception_ptr(std::runtime_error("training diverged; lower learning_rate"));
  }
  if (const Training& training = settings.training; has_ceiling(training.objective)) {
    const auto ceiling = [&](Rows rows) {
      return settings.is_fresh() ? std::log2(training.batch) : ceiling_bits(rows, training.eval_batch);
    };
    estimate.ceiling_bits = ceiling(settings.training_rows());
    estimate.test_ceiling_bits = ceiling(settings.held_out());
  }
  receive(ended.trial, std::move(estimate), ended.failure);
}

}  // namespace infodim
