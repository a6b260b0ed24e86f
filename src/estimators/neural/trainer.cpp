#include "estimators/neural/trainer.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "base/interrupt.hpp"
#include "base/random.hpp"
#include "estimators/dimension/spectrum.hpp"
#include "estimators/neural/evaluation.hpp"
#include "estimators/neural/stopping.hpp"

namespace infodim {
namespace {

/// What follows one critic from epoch to epoch.
class Trial {
 public:
  Trial(Critic& critic, const Dataset& data, const Training& training)
      : critic_(critic), data_(data), training_(training), stopping_(training) {}

  /// Returns whether it was the last.
  bool end_epoch() {
    stopping_.record(information_bits(critic_, data_.held_out(), training_.eval_batch));
    if (training_.trace) {
      const Estimate now = measure();
      train_curve_bits_.push_back(now.mi_bits);
      if (!now.spectrum.empty()) dimension_curve_.push_back(participation_ratio(now.spectrum));
    }
    Weights& latest = snapshots_[stopping_.epochs()] = critic_.weights();
    for (const auto& [epoch, weights] : snapshots_) {
      if (stopping_.may_be_best(epoch) || !stopping_.may_be_chosen(epoch)) continue;
      critic_.set_weights(weights);
      records_[epoch] = measure();
      critic_.set_weights(latest);
    }
    std::erase_if(snapshots_, [&](const auto& snapshot) { return !stopping_.may_be_best(snapshot.first); });
    return stopping_.finished();
  }

  Estimate conclude() {
    const int epoch = stopping_.chosen_epoch();
    if (!records_.contains(epoch)) {
      critic_.set_weights(snapshots_.at(epoch));
      records_[epoch] = measure();
    }
    const Estimate& found = records_.at(epoch);
    const std::vector<double>& curve = stopping_.curve();
    return {epoch, found.mi_bits, curve[epoch - 1], found.spectrum, curve, train_curve_bits_, dimension_curve_};
  }

 private:
  Estimate measure() {
    return {.mi_bits = information_bits(critic_, data_.training(), training_.eval_batch),
            .spectrum = singular_values(cross_covariance(critic_, data_.training()))};
  }

  Critic& critic_;
  const Dataset& data_;
  const Training& training_;
  Stopping stopping_;
  std::map<int, Weights> snapshots_;
  std::map<int, Estimate> records_;  ///< Of epochs that stop_fraction may choose, whose weights are not kept.
  std::vector<double> train_curve_bits_, dimension_curve_;
};

/// Takes the batches of each critic's own order, in turn.
void step_through(const std::vector<std::pair<Critic*, std::vector<int>>>& orders, const Training& training) {
  const size_t rows = orders.front().second.size(), batch = training.batch_rows(rows);
  for (size_t first = 0; first + batch <= rows; first += batch) {
    throw_if_interrupted();
    for (const auto& [critic, order] : orders) critic->step(std::span(order).subspan(first, batch));
  }
}

}  // namespace

std::vector<int> epoch_order(int train_rows, Key origin, int epoch) {
  return Random(stream(origin, Purpose::batches), epoch).permutation(train_rows);
}

void train_epoch(Critic& critic, const Dataset& data, const Training& training, int epoch) {
  step_through({{&critic, epoch_order(data.train_rows, data.origin, epoch)}}, training);
}

Estimate train(Critic& critic, const Dataset& data, const Training& training) {
  Trial trial(critic, data, training);
  for (int epoch = 1;; ++epoch) {
    train_epoch(critic, data, training, epoch);
    if (trial.end_epoch()) return trial.conclude();
  }
}

void train(Team& team, std::span<const Dataset> data, const Training& training, const Conclude& conclude) {
  std::map<size_t, Trial> running;
  for (size_t i = 0; i < team.size(); ++i) running.try_emplace(i, *team[i], data[i], training);
  for (int epoch = 1; !running.empty(); ++epoch) {
    std::vector<std::pair<Critic*, std::vector<int>>> orders;
    orders.reserve(running.size());
    for (const auto& [i, trial] : running) {
      orders.emplace_back(team[i].get(), epoch_order(data[i].train_rows, data[i].origin, epoch));
    }
    step_through(orders, training);
    for (auto& [i, trial] : running) {
      try {
        if (!trial.end_epoch()) continue;
        conclude(i, trial.conclude(), nullptr);
      } catch (const std::runtime_error&) {
        conclude(i, {}, std::current_exception());
      }
      team[i].reset();
    }
    std::erase_if(running, [&](const auto& entry) { return !team[entry.first]; });
  }
}

}  // namespace infodim
