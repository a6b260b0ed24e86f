#include "data/latent/view_map.hpp"

#include <cmath>

#include "base/random.hpp"
#include "kernels/cpu/dense.hpp"
#include "kernels/cpu/synthesis.hpp"

namespace infodim {
namespace {

using namespace kernels::cpu;

Matrix xavier_normal(int inputs, int outputs, Random random) {
  Matrix weights(inputs, outputs);
  const double deviation = std::sqrt(2.0 / (inputs + outputs));
  Matrix::for_each(inputs, outputs, [&](int i, int j) { weights(i, j) = deviation * random.normal(); });
  return weights;
}

}  // namespace

const Declarations<Observation>& Observation::declared() {
  using O = Observation;
  static const auto declared =
      Declarations<O>("data")
          .number("N", &O::N, 4, 1e8, "Samples drawn, held-out ones included. `infinite` draws a new batch each step.")
          .zero_is("infinite")
          .choice("map", &O::map, {"teacher", "linear", "identity"},
                  "Each view's own random map: a network with 1,024 Softplus units, a matrix, or none.")
          .number("observed", &O::observed, 1, 65536, "The columns of each view.")
          .unless("map", {"identity"})
          .number("noise", &O::noise, 0, 1e3, "The standard deviation of white noise, as a multiple of the signal's.")
          .keeps_shape();
  return declared;
}

ViewMap::ViewMap(const Observation& observation, int latent_width, Key weights_key, Key noise_key)
    : kind(observation.map),
      noise_key(noise_key),
      no_bias_(1, std::max(teacher_units, observation.observed)),
      latents_(most_rows, latent_width),
      hidden_(most_rows, teacher_units),
      view_(most_rows, observation.view_width(latent_width)) {
  if (kind == MapKind::teacher) first_weights = xavier_normal(latent_width, teacher_units, Random(weights_key, 0));
  if (kind != MapKind::identity) {
    last_weights =
        xavier_normal(kind == MapKind::teacher ? teacher_units : latent_width, view_.columns(), Random(weights_key, 1));
  }
}

void ViewMap::apply(std::span<const float> latents, uint32_t first_row, float* to) {
  const int rows = static_cast<int>(latents.size()) / latent_width();
  for (int row = 0; row < rows; ++row) latents_.read_row(row, &latents[row * latent_width()]);
  if (kind == MapKind::teacher) {
    dense_forward(latents_, first_weights, no_bias_, Activation::none, rows, hidden_);
    softplus(hidden_, rows);
  }
  if (kind == MapKind::identity) {
    view_.paste(latents_, 0, rows, 0);
  } else {
    dense_forward(kind == MapKind::teacher ? hidden_ : latents_, last_weights, no_bias_, Activation::none, rows, view_);
  }
  if (noise_deviation > 0) add_normals(view_, rows, noise_deviation, noise_key, first_row);
  view_.write_to(to, rows);
}

std::optional<std::vector<float>> ViewMap::linear_weights() const {
  if (kind == MapKind::teacher) return std::nullopt;
  const size_t width = view_.columns();
  std::vector<float> weights((kind == MapKind::linear ? last_weights.rows() : width) * width);
  if (kind == MapKind::linear) last_weights.write_to(weights.data(), last_weights.rows());
  for (size_t i = 0; i < width && kind == MapKind::identity; ++i) weights[i * width + i] = 1;
  return weights;
}

}  // namespace infodim
