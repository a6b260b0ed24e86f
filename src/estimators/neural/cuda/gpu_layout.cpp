#include <algorithm>
#include <tuple>

#include "estimators/neural/cuda/gpu_critics.hpp"
#include "estimators/neural/stopping.hpp"

namespace infodim {
namespace {

using kernels::cuda::Layer;
using kernels::cuda::padded;

size_t whole_cache_lines(size_t floats) { return (floats + 31) / 32 * 32; }

void for_each_array(auto& layout, const auto& visit) {
  auto& g = layout.group;
  std::apply(
      [&](auto&... arrays) { (visit(arrays), ...); },
      std::tie(g.x_cells, g.y_cells, g.value, g.mean, g.variance, layout.snapshots, g.outputs, g.deltas, g.part_sums,
               g.order, g.progress, g.scores, g.log_sums, g.diagonal, g.nats, g.step_nats, g.moments));
}

}  // namespace

GpuLayout::GpuLayout(const GroupSettings& settings) : layers(settings.architecture.depth + 2) {
  const auto& [shape, train_rows, architecture, training] = settings;
  const int depth = architecture.depth, kz = architecture.kz, head = 2 * (depth + 1);
  group.columns = group.hidden = padded(architecture.head_width);
  size_t parameters = whole_cache_lines(4 * group.hidden + 2 * (depth * padded(architecture.width) + padded(kz)));
  for (const int side : {0, 1}) {
    Layer layer{.outputs = side == 0 ? shape.x_width : shape.y_width};
    for (int level = 0; level <= depth + 1; ++level) {
      const int outputs = level < depth ? architecture.width : level == depth ? kz : architecture.head_width;
      layer = {layer.outputs, outputs, layer.column, group.columns, parameters};
      group.columns += padded(outputs);
      parameters += whole_cache_lines(size_t{1} * layer.inputs * padded(outputs));
      (side == 0 ? layers[level].x : layers[level].y) = layer;
      layers[level].first = level == 0;
      layers[level].activated = level < depth;
      layers[level].input_activated = level <= depth;

      const int plain = level <= depth ? side * (depth + 1) + level : head;
      pieces.push_back({plain, false, plain == head ? side * kz : 0, layer.inputs, outputs, layer.weights});
      if (plain != head || side == 0) pieces.push_back({plain, true, 0, 1, outputs, size_t{1} * layer.column});
    }
  }
  pieces.push_back({head + 1, false, 0, 1, architecture.head_width, 0});
  group.columns += group.hidden;

  group.batch = training.batch_rows(train_rows);
  group.batches_per_epoch = train_rows / group.batch;
  group.learning_rate = training.learning_rate;
  const bool is_fresh = shape.rows == 0;
  const int view_rows = is_fresh ? std::max(train_rows, spectrum_rows) : shape.rows;
  group.x = {view_rows, shape.x_width, shape.binary};
  group.y = {view_rows, shape.y_width, shape.binary};

  const size_t batch = group.batch, rows = std::max(group.batch, std::min(training.eval_batch, view_rows));
  group.x_cells.count = view_rows * stride(group.x);
  group.y_cells.count = view_rows * stride(group.y);
  group.value.count = group.mean.count = group.variance.count = parameters;
  snapshots.count = is_fresh ? 0 : Stopping(training).most_snapshots() * parameters;
  group.outputs.count = rows * group.columns;
  group.deltas.count = batch * group.columns;
  if (const size_t parts = kernels::cuda::first_layer_parts(shape.x_width, shape.y_width); parts > 1)
    group.part_sums.count = parts * 2 * batch * padded(architecture.width);
  group.order.count = train_rows;
  group.progress.count = group.nats.count = 1;
  group.step_nats.count = is_fresh ? training.steps : 0;
  group.scores.count = 2 * batch * batch;
  group.log_sums.count = 2 * rows;
  group.diagonal.count = rows;
  group.moments.count = size_t{1} * kz * kz;
}

size_t GpuLayout::bytes_per_slot() const {
  size_t bytes = 0;
  for_each_array(*this, [&](const auto& array) { bytes += array.count * sizeof(*array.items); });
  return bytes;
}

std::vector<kernels::cuda::DeviceArray<void>> GpuLayout::allocate(int slots, const GpuLayout* views_of) {
  if (views_of) {
    group.x_cells = views_of->group.x_cells;
    group.y_cells = views_of->group.y_cells;
  }
  std::vector<kernels::cuda::DeviceArray<void>> memory;
  for_each_array(*this, [&]<class Item>(kernels::cuda::PerSlot<Item>& array) {
    if (array.items) return;
    auto items = kernels::cuda::device_array<Item>(slots * array.count);
    array.items = items.get();
    memory.push_back(std::move(items));
  });
  return memory;
}

}  // namespace infodim
