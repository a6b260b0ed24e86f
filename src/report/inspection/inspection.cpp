#include "report/inspection/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.hpp"
#include "data/slices.hpp"
#include "estimators/modes/modes.hpp"
#include "estimators/modes/network.hpp"
#include "estimators/modes/training.hpp"
#include "experiment/catalogue.hpp"
#include "experiment/methods/neural.hpp"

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
    inside.weights = estimate.critic.weights;
    if (estimate.spectrum.empty()) return;
    if (estimate.is_linear)
      inside.notes.emplace_back("the linear critic won, so the weights and embeddings are its own");
    inside.encoders = {verdict::network_of(estimate.critic, 0), verdict::network_of(estimate.critic, 1)};
  });
  return inside;
}

/// Its samples are those that trained it. The rest were only ever a stream.
Inside modes_of(const Values& task) {
  Slices slices = source_of(task).slices(task, {});
  const auto settings = modes::Settings::declared().read(task);
  const int lattices = modes::training_lattices(slices.shape);
  const View training = slices.read(0, lattices);
  modes::Network network(slices.shape, settings, slices.origin);
  modes::train(network, training, slices.shape, settings, slices.origin);
  const modes::Eigenmodes found = network.moments_of(training, lattices, slices.shape.distance).modes(modes::reported);

  slices = source_of(task).slices(task, {});
  slices.shape.lattices = lattices;
  Inside inside{run(task), paired(slices, 0), 1, network.weights()};
  inside.rows_of_a_lattice = inside.data.x.rows / lattices;
  verdict::Network encoder = verdict::network_of({{.depth = settings.depth}, inside.weights}, 0);
  Points& last = encoder.layers.back();  // It goes on to the modes.
  last.bottomRows(1) -= found.mean;
  last = product(last, found.vectors);
  inside.encoders = {encoder, encoder};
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

/// `axes` take an embedding to the leading modes, each of unit variance.
Points importance_of(const verdict::Network& encoder, const View& view, const std::vector<int>& sites,
                     const Points& axes) {
  // The cost grows with the width, so wide views make do with fewer samples.
  const int count = std::min(std::clamp(500'000 / view.width, 16, 512), view.rows / 2);
  const std::vector<int> order = Random(origin_of({{"purpose", "inspect"}})).permutation(view.rows);
  const Points samples = read_rows(view, std::span(order).first(count)).cast<double>();
  const Points swaps = read_rows(view, std::span(order).last(count)).cast<double>() - samples;
  const Points& first_layer = encoder.layers[0];
  const Points intact = affine(samples, first_layer), before = encoder.after_first_layer(intact);
  Points found(axes.cols(), view.width);
  for (int first = 0, end = 1; first < view.width; first = end++) {
    throw_if_interrupted();
    while (sites.size() == view.width && end < view.width && sites[end] == sites[first]) ++end;
    const Points changed =
        intact + product(swaps.middleCols(first, end - first), first_layer.middleRows(first, end - first));
    const Points change = product(encoder.after_first_layer(changed) - before, axes);
    found.middleCols(first, end - first).colwise() = change.colwise().norm().transpose() / std::sqrt(count);
  }
  return found;
}

}  // namespace

Inside recompute(const Values& task) {
  const std::string& method = text(task, "method");
  Inside inside = method == "modes"                                         ? modes_of(task)
                  : method == "neural" && !neural_settings(task).is_fresh() ? critic_of(task, neural_settings(task))
                                                                            : samples_of(task);
  if (inside.encoders.empty())
    inside.notes.emplace_back("this task keeps no encoders, so there are no embeddings and no modes");
  if (!task.contains("split") || text(task, "split") != "slices") return inside;

  const SliceShape shape = source_of(task).slice_shape(task);
  std::vector<int> sites(shape.columns());
  for (int column = 0; column < shape.columns(); ++column) sites[column] = column / shape.channels;
  inside.data.geometry = {std::vector<int>(shape.sites == shape.side ? 1 : 2, shape.side), sites, sites};
  if (method != "modes") inside.rows_of_a_lattice = inside.data.x.rows / shape.lattices;
  return inside;
}

std::array<SharedModes, 2> find_shared_modes(const Inside& inside) {
  constexpr int shown_modes = 3;
  const Dataset& data = inside.data;
  const std::array z = {inside.encoders[0](data.x), inside.encoders[1](data.y)};
  const int kz = static_cast<int>(z[0].cols()), shown = std::min(shown_modes, kz);
  const std::array layers = verdict::shared_axes(z[0].topRows(data.train_rows), z[1].topRows(data.train_rows), kz);
  const auto of_view = [&](int side, const View& view, const std::vector<int>& sites) {
    const Points modes = affine(z[side], layers[side]);
    const Eigen::RowVectorXd scales = std::sqrt(view.rows) / modes.leftCols(shown).colwise().norm().array();
    const Points axes = layers[side].topLeftCorner(kz, shown) * scales.asDiagonal();
    return SharedModes{z[side], modes, importance_of(inside.encoders[side], view, sites, axes)};
  };
  return {of_view(0, data.x, data.geometry.x_sites), of_view(1, data.y, data.geometry.y_sites)};
}

}  // namespace infodim::report
