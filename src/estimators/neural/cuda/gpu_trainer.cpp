#include "estimators/neural/cuda/gpu_trainer.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <utility>

#include "estimators/dimension/spectrum.hpp"
#include "estimators/neural/stopping.hpp"

namespace infodim {
namespace {

struct Trial {
  TrialOutcome outcome;
  Key origin;
  Stopping stopping;
  std::vector<int> snapshot_epochs;  ///< By place; 0 where there is none yet.
  std::vector<double> covariance;    ///< At the best epoch, once that is known.
};

class GroupTrainer {
 public:
  GroupTrainer(GpuCritics& critics, const TrialQueue& queue)
      : critics_(critics),
        queue_(queue),
        training_(critics.settings().training),
        training_rows_{0, critics.settings().train_rows},
        held_out_{training_rows_.count, critics.settings().shape.rows - training_rows_.count} {}

  void run() {
    while (started_ < queue_.trials || !running_.empty()) {
      // A few chains cannot fill the card, and an empty slot costs nothing, so sampling waits for several.
      if (started_ < queue_.trials && 4 * running_.size() <= 3 * critics_.slots()) refill();
      critics_.train_epoch(running_slots());
      deliver_ended();  // The host does this and the next while the GPU trains.
      for (const auto& [slot, trial] : running_) shuffle(slot, trial.stopping.epochs() + 2);
      follow_held_out();
      if (training_.trace) trace();
      measure_finished();
    }
    deliver_ended();
  }

 private:
  void refill() {
    deliver_ended();
    std::vector<int> slots;
    std::vector<GpuViews> views;
    for (int slot = 0; slot < critics_.slots() && started_ + slots.size() < queue_.trials; ++slot) {
      if (running_.contains(slot)) continue;
      slots.push_back(slot);
      views.push_back(critics_.views(slot));
    }
    const std::vector<Drawn> drawn = queue_.draw(started_, views);
    for (size_t i = 0; i < slots.size(); ++i) {
      const Stopping stopping(training_);
      running_.emplace(slots[i], Trial{{started_++, {}, drawn[i].observables, drawn[i].failure},
                                       drawn[i].origin,
                                       stopping,
                                       std::vector<int>(stopping.most_snapshots())});
      if (drawn[i].failure) {
        end(slots[i]);
        continue;
      }
      critics_.start(slots[i], drawn[i].origin);
      shuffle(slots[i], 1);
    }
  }

  void shuffle(int slot, int epoch) {
    critics_.set_order(slot, epoch_order(training_rows_.count, running_.at(slot).origin, epoch));
  }

  void follow_held_out() {
    for (const auto& [slot, found] : measure(running_slots(), held_out_, Measure::bits)) {
      Trial& trial = running_.at(slot);
      try {
        trial.stopping.record(found.bits);
      } catch (const std::runtime_error&) {
        trial.outcome.failure = std::current_exception();
        end(slot);
        continue;
      }
      if (!trial.stopping.may_be_best(trial.stopping.epochs())) continue;
      const auto spare = std::ranges::find_if(
          trial.snapshot_epochs, [&](int epoch) { return epoch == 0 || !trial.stopping.may_be_best(epoch); });
      const int place = spare - trial.snapshot_epochs.begin();
      trial.snapshot_epochs.at(place) = trial.stopping.epochs();
      critics_.save(slot, place);
    }
  }

  void trace() {
    for (const auto& [slot, found] : measure(running_slots(), training_rows_, Measure::both)) {
      Estimate& estimate = running_.at(slot).outcome.estimate;
      estimate.train_curve_bits.push_back(found.bits);
      estimate.dimension_curve.push_back(participation_ratio(singular_values(found.covariance)));
    }
  }

  void measure_finished() {
    std::vector<int> finished;
    for (const auto& [slot, trial] : running_) {
      if (!trial.stopping.finished()) continue;
      const auto best = std::ranges::find(trial.snapshot_epochs, trial.stopping.best_epoch());
      if (best == trial.snapshot_epochs.end()) throw std::logic_error("the best epoch's weights were not kept");
      critics_.restore(slot, best - trial.snapshot_epochs.begin());
      finished.push_back(slot);
    }
    for (auto& [slot, found] : measure(finished, training_rows_, Measure::both)) {
      Trial& trial = running_.at(slot);
      trial.outcome.estimate.best_epoch = trial.stopping.best_epoch();
      trial.outcome.estimate.test_curve_bits = trial.stopping.curve();
      trial.outcome.estimate.mi_bits = found.bits;
      trial.outcome.estimate.mi_test_bits = trial.stopping.curve()[trial.stopping.best_epoch() - 1];
      trial.covariance = std::move(found.covariance);
      end(slot);
    }
  }

  void end(int slot) { ended_.push_back(std::move(running_.extract(slot).mapped())); }

  void deliver_ended() {
    for (Trial& trial : std::exchange(ended_, {})) {
      if (!trial.outcome.failure) trial.outcome.estimate.spectrum = singular_values(trial.covariance);
      queue_.deliver(std::move(trial.outcome));
    }
  }

  std::vector<int> running_slots() const {
    std::vector<int> slots;
    slots.reserve(running_.size());
    for (const auto& [slot, trial] : running_) slots.push_back(slot);
    return slots;
  }

  std::map<int, Measurement> measure(const std::vector<int>& slots, Rows rows, Measure what) {
    std::map<int, Measurement> by_slot;
    for (Measurement& found : critics_.measure(slots, rows, what)) {
      by_slot.emplace(slots[by_slot.size()], std::move(found));
    }
    return by_slot;
  }

  GpuCritics& critics_;
  const TrialQueue& queue_;
  Training training_;
  Rows training_rows_, held_out_;
  size_t started_ = 0;
  std::map<int, Trial> running_;  ///< By slot.
  std::vector<Trial> ended_;      ///< Not yet delivered.
};

}  // namespace

void train_group(GpuCritics& critics, const TrialQueue& queue) { GroupTrainer(critics, queue).run(); }

}  // namespace infodim
