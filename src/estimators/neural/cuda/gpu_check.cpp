#include "estimators/neural/cuda/gpu_check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/random.hpp"
#include "estimators/matrices.hpp"
#include "estimators/neural/critic.hpp"
#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/group.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {
namespace {

void keep_worst(double& worst, double found) {
  if (found > worst || std::isnan(found)) worst = found;
}

double relative_distance(const std::vector<double>& found, const std::vector<double>& truth) {
  double squared_distance = 0, squared_norm = 0;
  for (size_t i = 0; i < truth.size(); ++i) {
    squared_distance += std::pow(found.at(i) - truth[i], 2);
    squared_norm += truth[i] * truth[i];
  }
  return std::sqrt(squared_distance / squared_norm);
}

/// A layer's weights and biases. The head's output bias is left out.
std::vector<double> entries(const Weights& all, size_t layer) {
  std::vector<double> values(all[layer].weights.begin(), all[layer].weights.end());
  if (layer + 1 < all.size()) values.insert(values.end(), all[layer].bias.begin(), all[layer].bias.end());
  return values;
}

void compare_layers(double& worst, const Weights& found, const Weights& truth) {
  for (size_t layer = 0; layer < truth.size(); ++layer) {
    keep_worst(worst, relative_distance(entries(found, layer), entries(truth, layer)));
  }
}

/// Each weight's change, times its gradient. Adam takes a full step even on a gradient that is mere rounding, so the
/// changes alone are not comparable.
Weights gains(Weights after, const Weights& before, const Weights& gradient) {
  for (size_t layer = 0; layer < after.size(); ++layer) {
    for (const auto part : {&LayerWeights::weights, &LayerWeights::bias}) {
      std::vector<float>& values = after[layer].*part;
      for (size_t i = 0; i < values.size(); ++i) {
        values[i] = (values[i] - (before[layer].*part)[i]) * (gradient[layer].*part)[i];
      }
    }
  }
  return after;
}

View probe_view(int rows, int width, bool binary, Random shared, Random own) {
  View view{rows, width};
  if (binary) view.bits.resize(size_t{1} * rows * view.words());
  for (size_t row = 0; row < rows; ++row) {
    const double common = shared.normal();
    for (int column = 0; column < width; ++column) {
      const auto entry = static_cast<float>((common + own.normal()) / std::sqrt(2));
      binary ? void(view.bits[row * view.words() + column / 64] |= uint64_t{entry > 0} << (column % 64))
             : view.reals.push_back(entry);
    }
  }
  return view;
}

}  // namespace

Dataset probe_dataset(Shape shape, int train_rows, uint32_t seed) {
  const Key key{seed, 0};
  return {probe_view(shape.rows, shape.x_width, shape.binary, Random(key, 0), Random(key, 1)),
          probe_view(shape.rows, shape.y_width, shape.binary, Random(key, 0), Random(key, 2)), train_rows, key};
}

Discrepancy compare_with_gpu(const GroupSettings& settings, const MakeCritic& make_other) {
  const auto& [shape, train_rows, architecture, training] = settings;
  const std::vector<int> slots = {2, 0};
  GpuCritics critics(settings, 3);
  std::vector<Dataset> datasets;
  std::vector<Weights> started;
  for (const int slot : slots) {
    const Dataset& data = datasets.emplace_back(probe_dataset(shape, train_rows, slot));
    upload(data, critics.views(slot));
    critics.start(slot, data.origin);
    critics.set_order(slot, epoch_order(train_rows, data.origin, 1));
    started.push_back(critics.weights(slot));
  }
  const std::vector<Measurement> measured = critics.measure(slots, datasets[0].held_out(), Measure::both);
  critics.train_epoch(slots);

  Discrepancy worst{};
  for (size_t i = 0; i < slots.size(); ++i) {
    // On bits the CPU's critic has a rounding of its own, which must not be held against the card.
    const Rows all{0, shape.rows};
    const Dataset data{as_reals(datasets[i].x, all), as_reals(datasets[i].y, all), train_rows, datasets[i].origin};
    const Weights initial = initial_weights(architecture, data);
    const std::unique_ptr<Critic> other = make_other(data, architecture, training, initial);
    compare_layers(worst.initial_weights, started[i], initial);
    keep_worst(worst.bits, std::abs(measured[i].bits - information_bits(*other, data.held_out(), training.eval_batch)));
    keep_worst(worst.covariance, relative_distance(measured[i].covariance, cross_covariance(*other, data.held_out())));
    const std::vector<int> order = epoch_order(train_rows, data.origin, 1);
    for (int first = 0, batch = training.batch_rows(train_rows); first + batch <= train_rows; first += batch) {
      other->step(std::span(order).subspan(first, batch));
    }
    const Weights gradient = other->momentum();
    compare_layers(worst.gradient, critics.momentum(slots[i]), gradient);
    compare_layers(worst.update, gains(critics.weights(slots[i]), initial, gradient),
                   gains(other->weights(), initial, gradient));
  }
  return worst;
}

void check_gpu_training() {
  for (const bool binary : {true, false}) {
    const Discrepancy found = compare_with_gpu({{280, 1100, 91, binary}, 130, {}, {.batch = 130}}, make_tuned_critic);
    const auto require = [](const char* what, double discrepancy, double most) {
      if (discrepancy <= most) return;
      throw kernels::cuda::self_check_failure(
          fmt::format("its {} is {:.2g} from the CPU's, where rounding explains {}", what, discrepancy, most));
    };
    require("initial critic", found.initial_weights, 1e-6);
    require("information", found.bits, 0.002);
    require("covariance", found.covariance, 0.01);
    // Rounding moves a few units across the activation's kink, which changes these two by several per cent.
    require("gradient", found.gradient, 0.15);
    require("Adam step", found.update, 0.15);
  }
}

void use_checked_gpu(int ordinal) {
  kernels::cuda::use_gpu(ordinal);
  [[maybe_unused]] static const bool passed = (check_gpu_training(), true);
}

}  // namespace infodim
