// The time of a long trial, from a few of its samples and a few short epochs on them.
#include <cmath>

#include "base/interrupt.hpp"
#include "estimators/neural/backends.hpp"
#include "estimators/neural/finite_loop.hpp"
#include "estimators/neural/fresh_loop.hpp"
#include "experiment/methods/neural_task.hpp"
#include "experiment/pilot.hpp"

namespace infodim {
namespace {

/// So many rows, by repeating those of `few`, which must outlive them.
View repeated(const View& few, int rows) {
  View view{rows, few.width};
  if (few.formed) view.formed = [&few](size_t row, float* to) { few.formed(row % few.rows, to); };
  const auto repeat = [&](const auto& from, auto& to) {
    to.resize(from.size() / few.rows * rows);
    for (size_t i = 0; i < to.size(); ++i) to[i] = from[i % from.size()];
  };
  repeat(few.bits, view.bits);
  repeat(few.reals, view.reals);
  return view;
}

double finite_pilot(const Values& task, double budget) {
  const Source& source = source_of(task);
  Dataset few;
  const auto cost = [&](const Values& smaller) { return source.shape(smaller), source.seconds(smaller); };
  const auto draw = [&](const Values& smaller) { few = source.draw(smaller, 0, {}); };
  const double sampling = extrapolated_seconds(task, {"N", cost, draw}, budget / 2);

  const GroupSettings real = neural_settings(task);
  const int epochs = expected_epochs(real.training), batch = real.training.batch_rows(real.train_rows);
  const auto cost_of = [&](double count) {
    Values fixed = task;
    fixed["epochs"] = count;
    fixed["patience"] = 0.0;
    return neural_needs(fixed).seconds - source.seconds(task);
  };
  const double epoch_cost = cost_of(2) - cost_of(1);
  const int all_steps = real.train_rows / batch;
  const int steps = static_cast<int>(std::clamp(all_steps * budget / (10 * epoch_cost), 1.0, 1.0 * all_steps));
  // Evaluating a block costs the square of its rows.
  const double share = 1.0 * steps / all_steps, all_held_out = real.held_out().count;
  const double block = std::min<double>(real.training.eval_batch, all_held_out);
  const auto held_out =
      static_cast<int>(std::max({share * all_held_out, std::sqrt(share * all_held_out * block), 2.0}));

  GroupSettings settings = real;
  settings.train_rows = steps * batch;
  settings.shape.rows = settings.train_rows + held_out;
  settings.shape.lattice_bytes = 0;  // Repeated rows have no lattices to be cut from.
  settings.training.patience = 0;
  Dataset data{repeated(few.x, settings.shape.rows), repeated(few.y, settings.shape.rows), settings.train_rows};
  const auto train = [&](int count) {
    settings.training.epochs = count;
    return processor_seconds([&] { estimate_each(settings, {1, [&](size_t) { return data; }}, {}, [](auto&&...) {}); });
  };
  train(1);  // It may have to load LibTorch.
  const double one = train(1), four = train(4), epoch = std::max(four - one, four / 10) / 3;
  // The last measurement, of the training rows, is reckoned in epochs.
  return sampling + one + epoch * (cost_of(epochs) / epoch_cost / share - 1.5);
}

/// A whole trial of a few steps would tell little, since its spectrum takes longer than they do.
double fresh_pilot(const Values& task, double budget) {
  const auto [shape, train_rows, architecture, training] = neural_settings(task);
  Stream stream = source_of(task).stream(task);
  stream.refill(stream.data, training.batch);
  const auto critic = make_critic({&stream.data, initial_weights(architecture, stream.data)}, architecture, training);
  const std::vector<int> rows = epoch_order(training.batch, {}, 1);
  critic->step(rows);
  int steps = 0;
  double seconds = 0;
  for (; seconds < budget; ++steps) {
    throw_if_interrupted();
    seconds += processor_seconds([&] { critic->step(rows); });
  }
  // The spectrum and the readout each embed their rows, which costs about half of learning from them.
  return seconds / steps * (training.steps + 1.0 * spectrum_rows / training.batch);
}

}  // namespace

double neural_pilot(const Values& task, double budget) {
  return source_of(task).shape(task).rows == 0 ? fresh_pilot(task, budget / 2) : finite_pilot(task, budget);
}

}  // namespace infodim
