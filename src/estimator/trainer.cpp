#include "estimator/trainer.hpp"

#include <map>
#include <numeric>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "estimator/evaluation.hpp"
#include "estimator/spectrum.hpp"
#include "estimator/stopping.hpp"

namespace infodim {

std::vector<int> epoch_order(int train_rows, Key origin, int epoch) {
  std::vector<int> order(train_rows);
  std::iota(order.begin(), order.end(), 0);
  Random(stream(origin, Purpose::batches), epoch).shuffle(order);
  return order;
}

void train_epoch(Critic& critic, const Dataset& data, const Training& training, int epoch) {
  const std::vector<int> order = epoch_order(data.train_rows, data.origin, epoch);
  const size_t batch = training.batch_rows(data.train_rows);
  for (size_t first = 0; first + batch <= order.size(); first += batch) {
    throw_if_interrupted();
    critic.step(std::span(order).subspan(first, batch));
  }
}

Estimate train(Critic& critic, const Dataset& data, const Training& training) {
  const auto bits_on = [&](Rows rows) { return information_bits(critic, rows, training.eval_batch); };
  const auto spectrum = [&] { return singular_values(cross_covariance(critic, data.training())); };

  Estimate estimate;
  Stopping stopping(training);
  std::map<int, Weights> snapshots;
  do {
    train_epoch(critic, data, training, stopping.epochs() + 1);
    stopping.record(bits_on(data.held_out()));
    if (training.trace) {
      estimate.train_curve_bits.push_back(bits_on(data.training()));
      estimate.dimension_curve.push_back(participation_ratio(spectrum()));
    }
    std::erase_if(snapshots, [&](const auto& snapshot) { return !stopping.may_be_best(snapshot.first); });
    if (stopping.may_be_best(stopping.epochs())) snapshots[stopping.epochs()] = critic.weights();
  } while (!stopping.finished());

  critic.set_weights(snapshots.at(stopping.best_epoch()));
  estimate.best_epoch = stopping.best_epoch();
  estimate.mi_bits = bits_on(data.training());
  estimate.spectrum = spectrum();
  estimate.test_curve_bits = stopping.curve();
  return estimate;
}

}  // namespace infodim
