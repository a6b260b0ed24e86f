// `source: gaussian`: independent pairs of correlated normal numbers.
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/linear_algebra.hpp"
#include "data/latent/latent_source.hpp"

namespace infodim {
namespace {

constexpr double most_bits_a_pair = 12;

struct Gaussian {
  int latent = 4;
  double bits = 2;

  static const Declarations<Gaussian>& declared() {
    static const auto declared = Declarations<Gaussian>("data")
                                     .number("latent", &Gaussian::latent, 1, 1024, "The columns of each latent vector.")
                                     .number("bits", &Gaussian::bits, 0, 1e3, "What the latent vectors share in all.")
                                     .unit("bits")
                                     .keeps_shape();
    return declared;
  }
};

/// The squared canonical correlations are rho^2 times the eigenvalues of the product of the two visibilities.
double visible_bits(int width, double rho, const Visibility& x, const Visibility& y) {
  const auto [values, axes] = symmetric_eigensystem(Eigen::Map<const Eigen::MatrixXd>(x.data(), width, width));
  const Eigen::MatrixXd root = axes * values.cwiseMax(0).cwiseSqrt().asDiagonal();
  const Eigen::MatrixXd both = root.transpose() * Eigen::Map<const Eigen::MatrixXd>(y.data(), width, width) * root;
  double bits = 0;
  for (const double share : symmetric_eigensystem(both).values) bits -= std::log2(1 - rho * rho * share) / 2;
  return bits;
}

LatentPair gaussian_pair(const Values& task) {
  const auto [latent, bits] = Gaussian::declared().read(task);
  const double each = bits / latent;
  if (each > most_bits_a_pair) {
    throw BadSetting("bits", fmt::format("bits = {} gives each of {} pairs more than {}, which single precision "
                                         "cannot keep; lower bits, or raise latent",
                                         bits, latent, most_bits_a_pair));
  }
  return {.width = latent,
          .draw =
              [=](Random& random, std::span<double> x, std::span<double> y) {
                for (size_t i = 0; i < x.size(); ++i) draw_normal_pair(random, each, x[i], y[i]);
              },
          .dimension = bits > 0 ? 1.0 * latent : 0,
          .bits = [total = bits] { return total; },
          .visible_bits = std::bind_front(visible_bits, latent, correlation_for(each))};
}

}  // namespace

Source gaussian_source() {
  return latent_source("gaussian", "`latent` independent pairs of unit normal numbers, which share `bits` equally.",
                       settings_of<Gaussian>(), gaussian_pair);
}

}  // namespace infodim
