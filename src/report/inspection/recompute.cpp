#include "report/inspection/recompute.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/dataset.hpp"
#include "data/slices.hpp"
#include "estimators/modes/modes.hpp"
#include "estimators/modes/network.hpp"
#include "estimators/modes/training.hpp"
#include "estimators/neural/backends.hpp"
#include "experiment/catalogue.hpp"
#include "experiment/methods/neural_task.hpp"

namespace infodim::report {
namespace {

constexpr int fresh_rows = 10'000;

Record run(const Values& task) {
  const Method& method = method_of(task);
  if (method.run) return method.run(task, {});
  Record record;
  method.run_together({&task, 1}, {}, [&](size_t, Record results, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    record = std::move(results);
  });
  return record;
}

Inside critic_of(const Values& task, const GroupSettings& settings) {
  Inside inside{.data = source_of(task).draw(task, settings.held_out().count, {})};
  const FiniteTrials trial{.draw = [&](size_t) { return inside.data; }, .keep_weights = true};
  estimate_each(settings, trial, {}, [&](size_t, const Estimate& estimate, const std::exception_ptr& failure) {
    if (failure) std::rethrow_exception(failure);
    inside.results = neural_row(task, estimate);
    inside.weights = estimate.weights;
    if (estimate.spectrum.empty()) return;
    if (estimate.is_linear)
      inside.notes.emplace_back("the linear critic won, so the weights and embeddings are its own");
    inside.embed = [weights = estimate.weights, architecture = estimate.architecture,
                    training = settings.training](const Dataset& data) {
      return make_critic({&data, weights}, architecture, training)->embed({0, data.x.rows});
    };
  });
  return inside;
}

/// Its samples are those that trained it. The rest were only ever a stream.
Inside modes_of(const Values& task) {
  Slices slices = source_of(task).slices(task, {});
  const auto settings = modes::Settings::declared().read(task);
  const int lattices = modes::training_lattices(slices.shape);
  const View training = slices.read(0, lattices);
  const auto network = std::make_shared<modes::Network>(slices.shape, settings, slices.origin);
  modes::train(*network, training, slices.shape, settings, slices.origin);
  const modes::Eigenmodes found = network->moments_of(training, lattices, slices.shape.distance).modes(modes::reported);

  slices = source_of(task).slices(task, {});
  slices.shape.lattices = lattices;
  Inside inside{run(task), paired(slices, 0), 1, network->weights()};
  inside.rows_of_a_lattice = inside.data.x.rows / lattices;
  inside.embed = [network, found](const Dataset& data) {
    std::vector<modes::Pick> picks(data.x.rows);
    for (int row = 0; row < data.x.rows; ++row) picks[row].row = row;
    const auto values = [&](const View& view) {
      const RowMajor<float> own = found.of(network->embed(view, picks)).cast<float>();
      return std::vector<float>(own.data(), own.data() + own.size());
    };
    return Embeddings{values(data.x), values(data.y)};
  };
  inside.notes.push_back(fmt::format("the samples are the {} lattices that trained the network", lattices));
  return inside;
}

Inside samples_of(const Values& task) {
  const Source& source = source_of(task);
  Inside inside{run(task)};
  if (const Shape shape = source.shape(task); shape.rows == 0) {
    Stream stream = source.stream(task);
    stream.refill(stream.data, fresh_rows);
    inside.data = stream.data;
    inside.notes.push_back(
        fmt::format("the samples are the first {} of a stream, whose weights are not kept", fresh_rows));
  } else {
    inside.data = source.draw(task, task.contains("test") ? Holdout::declared().read(task).rows_of(shape) : 0, {});
  }
  return inside;
}

}  // namespace

Inside recompute(const Values& task) {
  const std::string& method = text(task, "method");
  Inside inside = method == "modes"                                         ? modes_of(task)
                  : method == "neural" && !neural_settings(task).is_fresh() ? critic_of(task, neural_settings(task))
                                                                            : samples_of(task);
  if (!inside.embed) inside.notes.emplace_back("this task keeps no encoders, so there are no embeddings and no modes");
  if (!task.contains("split") || text(task, "split") != "slices") return inside;

  const SliceShape shape = source_of(task).slice_shape(task);
  std::vector<int> sites(shape.columns());
  for (int column = 0; column < shape.columns(); ++column) sites[column] = column / shape.channels;
  inside.data.geometry = {std::vector<int>(shape.sites == shape.side ? 1 : 2, shape.side), sites, sites};
  if (method != "modes") inside.rows_of_a_lattice = inside.data.x.rows / shape.lattices;
  return inside;
}

}  // namespace infodim::report
