#include <utility>

#include "base/error.hpp"
#include "estimators/neural/cuda/gpu_critics.hpp"
#include "kernels/cuda/device.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

size_t cells_of(const cuda::DeviceView& view) { return view.rows * stride(view); }

/// So that every view starts as well aligned as an allocation.
size_t room_for(const cuda::DeviceView& view) { return (cells_of(view) + 63) / 64 * 64; }

void copy(const cuda::DeviceView& from, const cuda::DeviceView& to) {
  cuda::copy_bytes(to.cells, from.cells, sizeof(uint32_t) * cells_of(from), cuda::Direction::within_device);
}

std::vector<Drawn> draw(const FiniteTrials& trials, size_t first, std::span<const GpuViews> views) {
  std::vector<Drawn> drawn;
  if (trials.draw_on_gpu && !views.empty()) drawn = trials.draw_on_gpu(first, views);
  while (drawn.size() < views.size()) {
    try {
      drawn.push_back(upload(trials.draw(first + drawn.size()), views[drawn.size()]));
    } catch (const BadInput&) {
      drawn.push_back({.failure = std::current_exception()});
    }
  }
  return drawn;
}

}  // namespace

DrawAhead::DrawAhead(const GpuViews& shape, int spares)
    : memory_(cuda::device_array<uint32_t>(spares * (room_for(shape.x) + room_for(shape.y)))), spares_(spares, shape) {
  uint32_t* next = memory_.get();
  for (GpuViews& views : spares_) {
    for (cuda::DeviceView* view : {&views.x, &views.y}) view->cells = std::exchange(next, next + room_for(*view));
  }
}

std::vector<Drawn> DrawAhead::fill(const FiniteTrials& trials, size_t first, std::span<const GpuViews> views) {
  if (drawing_.valid()) std::ranges::move(drawing_.get(), std::back_inserter(ready_));
  std::vector<Drawn> drawn;
  for (; drawn.size() < views.size() && !ready_.empty(); ready_.pop_front()) {
    copy(spares_.front().x, views[drawn.size()].x);
    copy(spares_.front().y, views[drawn.size()].y);
    drawn.push_back(std::move(ready_.front()));
    std::ranges::rotate(spares_, spares_.begin() + 1);
  }
  std::ranges::move(draw(trials, first + drawn.size(), views.subspan(drawn.size())), std::back_inserter(drawn));

  const size_t next = first + views.size() + ready_.size();
  const std::vector<GpuViews> empty(spares_.begin() + ready_.size(),
                                    spares_.begin() + std::min(spares_.size(), ready_.size() + trials.count - next));
  if (empty.empty()) return drawn;
  cuda::synchronize();  // The copies must be done before another stream overwrites their sources.
  drawing_ = std::async(std::launch::async, [trials, next, empty, gpu = cuda::current_gpu()] {
    cuda::use_gpu(gpu);
    std::vector<Drawn> ahead = draw(trials, next, empty);
    cuda::synchronize();
    return ahead;
  });
  return drawn;
}

}  // namespace infodim
