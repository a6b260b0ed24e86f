// A task of `method: neural`: from its settings to the estimator's structs, and from its estimate to a row.
#pragma once

#include "data/source.hpp"
#include "estimators/neural/settings.hpp"
#include "estimators/neural/trainer.hpp"
#include "experiment/method.hpp"

namespace infodim {

struct NeuralTask {
  /// Throws BadSetting if the settings do not go together.
  explicit NeuralTask(const Values& task);

  const Source& source;
  Shape shape;
  int held_out;
  Architecture architecture;
  Training training;
  Readings readings;

  bool is_fresh() const { return shape.rows == 0; }
  int train_rows() const { return shape.rows - held_out; }

  Needs needs(const Values& task) const;

  /// Throws if the estimate is not finite.
  Record row(const Estimate& estimate, Values observables) const;
};

std::vector<Quantity> neural_results();
std::vector<Quantity> neural_series();

}  // namespace infodim
