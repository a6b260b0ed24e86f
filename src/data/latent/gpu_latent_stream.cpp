// A latent source's fresh rows on a GPU.
#include <fmt/format.h>
#include <cmath>
#include <memory>
#include <numbers>
#include <utility>

#include "data/latent/latent_source.hpp"
#include "data/standardise.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/views.hpp"

namespace infodim {
namespace {

namespace cuda = kernels::cuda;

constexpr int strip_rows = 2048;  // The teacher's units for so many rows stay in the card's cache.

std::vector<float> padded_rows(const ViewMap::Matrix& matrix) {
  const size_t stride = cuda::padded(matrix.columns());
  std::vector<float> rows(matrix.rows() * stride);
  ViewMap::Matrix::for_each(matrix.rows(), matrix.columns(),
                            [&](int i, int j) { rows[i * stride + j] = matrix(i, j); });
  return rows;
}

/// All of a linear map, or the teacher's terms h / 2; see Projection.
std::vector<float> linear_part(const ViewMap& map) {
  if (map.kind != MapKind::teacher) return padded_rows(map.last_weights);
  const size_t stride = cuda::padded(map.view_width());
  std::vector<double> sums(map.latent_width() * stride);
  for (int latent = 0; latent < map.latent_width(); ++latent) {
    ViewMap::Matrix::for_each(teacher_units, map.view_width(), [&](int unit, int column) {
      sums[latent * stride + column] += 0.5 * map.first_weights(latent, unit) * map.last_weights(unit, column);
    });
  }
  return {sums.begin(), sums.end()};
}

/// The teacher's terms ln 2, less the mean.
std::vector<float> shifts_of(const ViewMap& map, const ColumnMoments* moments) {
  std::vector<double> shifts(map.view_width());
  if (map.kind == MapKind::teacher) {
    ViewMap::Matrix::for_each(teacher_units, map.view_width(), [&](int unit, int column) {
      shifts[column] += std::numbers::ln2 * map.last_weights(unit, column);
    });
  }
  for (size_t column = 0; moments && column < shifts.size(); ++column) shifts[column] -= moments->means[column];
  return {shifts.begin(), shifts.end()};
}

std::vector<float> scales_of(const ViewMap& map, const ColumnMoments* moments) {
  const std::vector<double> scales = moments ? Standardiser(*moments).scales() : std::vector(map.view_width(), 1.0);
  return {scales.begin(), scales.end()};
}

/// A ViewMap on the calling thread's GPU, followed by standardisation if that is wanted.
class GpuViewMap {
 public:
  /// `moments` is null for a view that stays as it is.
  GpuViewMap(const ViewMap& map, const ColumnMoments* moments)
      : kind_(map.kind),
        latent_width_(map.latent_width()),
        linear_(cuda::on_device(linear_part(map))),
        first_(cuda::on_device(padded_rows(map.first_weights))),
        last_(cuda::on_device(kind_ == MapKind::teacher ? padded_rows(map.last_weights) : std::vector<float>())),
        shifts_(cuda::on_device(shifts_of(map, moments))),
        scales_(cuda::on_device(scales_of(map, moments))),
        hidden_(cuda::device_array<float>(kind_ == MapKind::teacher ? strip_rows * teacher_units : 0)),
        finish_{shifts_.get(), scales_.get(), static_cast<float>(map.noise_deviation), map.noise_key, 0} {}

  /// As ViewMap::apply(), for any number of latent vectors, each padded(). It may return before the rows are formed.
  void apply(const std::vector<float>& latents, uint32_t first_row, const cuda::DeviceView& to) {
    const size_t latent_stride = cuda::padded(latent_width_);
    const cuda::DeviceMatrix view{reinterpret_cast<float*>(to.cells), static_cast<int>(latents.size() / latent_stride),
                                  to.width};
    if (kind_ != MapKind::identity && latents.size() > latents_room_) {
      latents_ = cuda::device_array<float>(latents.size());
      latents_room_ = latents.size();
    }
    cuda::upload(kind_ == MapKind::identity ? view.entries : latents_.get(), latents);
    if (kind_ != MapKind::identity) {
      cuda::project({latents_.get(), view.rows, latent_width_}, linear_.get(), cuda::Projection::linear, view);
    }
    for (int done = 0; kind_ == MapKind::teacher && done < view.rows; done += strip_rows) {
      const int rows = std::min(strip_rows, view.rows - done);
      const cuda::DeviceMatrix hidden{hidden_.get(), rows, teacher_units};
      cuda::project({latents_.get() + done * latent_stride, rows, latent_width_}, first_.get(),
                    cuda::Projection::softplus_bend, hidden);
      cuda::add_product(hidden, last_.get(), {view.entries + done * stride(to), rows, view.columns});
    }
    finish_.first_row = first_row;
    cuda::finish_view(finish_, view);
  }

 private:
  using Floats = cuda::DeviceArray<float>;

  MapKind kind_;
  int latent_width_;
  Floats linear_, first_, last_, shifts_, scales_, hidden_;
  Floats latents_{nullptr, cuda::release};
  size_t latents_room_ = 0;
  cuda::Finish finish_;
};

struct State {
  LatentSampler sampler;
  std::vector<GpuViewMap> maps;
  std::array<std::vector<float>, 2> latents;
  uint32_t first_row = 0, next_row = 0;
};

/// The distance is a share of how far the CPU's rows lie from their mean.
void check_first_rows(const GpuStream& stream, LatentSampler& sampler, Standardisation standardisation) {
  constexpr int rows = 64;
  constexpr double most_distance = 0.01;
  Dataset truth = sampler.empty();
  sampler.draw_fresh(truth, 0, rows, standardisation);
  Stream on_gpu = fetched(stream);
  on_gpu.refill(on_gpu.data, rows);
  for (const int side : {0, 1}) {
    const View& expected = side == 0 ? truth.x : truth.y;
    const std::vector<float>& found = (side == 0 ? on_gpu.data.x : on_gpu.data.y).reals;
    double squares = 0;
    for (size_t i = 0; i < found.size(); ++i) squares += std::pow(found[i] - expected.reals[i], 2);
    const double distance = std::sqrt(squares / found.size() / column_moments(expected, {0, rows}).mean_variance());
    if (distance <= most_distance) continue;
    throw cuda::self_check_failure(
        fmt::format("its samples are {:.2g} from the CPU's, where rounding explains {}", distance, most_distance));
  }
}

}  // namespace

GpuStream gpu_latent_stream(LatentSampler sampler, Standardisation standardisation) {
  const auto state = std::make_shared<State>(std::move(sampler));
  for (const int side : {0, 1}) {
    state->maps.emplace_back(state->sampler.map(side),
                             standardisation.standardise ? &state->sampler.moments(side) : nullptr);
  }
  GpuStream stream{state->sampler.empty()};
  stream.empty.observables = state->sampler.truth();
  stream.prepare = [state](int rows) {
    const size_t stride = cuda::padded(state->sampler.map(0).latent_width());
    state->first_row = std::exchange(state->next_row, state->next_row + rows);
    state->latents = state->sampler.latents(state->first_row, rows, stride, Purpose::latents);
  };
  stream.form = [state](const GpuViews& views) {
    state->maps[0].apply(state->latents[0], state->first_row, views.x);
    state->maps[1].apply(state->latents[1], state->first_row, views.y);
  };
  check_first_rows(stream, state->sampler, standardisation);
  state->next_row = 0;
  return stream;
}

}  // namespace infodim
