#include "estimators/modes/portraits.hpp"

#include <complex>
#include <numbers>
#include <numeric>

#include "estimators/modes/network.hpp"

namespace infodim::modes {
namespace {

std::vector<Pick> spread_over(const View& slices, int most) {
  std::vector<Pick> picks(std::min(slices.rows, most));
  for (size_t i = 0; i < picks.size(); ++i) picks[i].row = static_cast<int>(i * slices.rows / picks.size());
  return picks;
}

void add_sites(const View& slices, int row, const SliceShape& shape, std::vector<double>& shown) {
  std::vector<float> columns(slices.width);
  slices.read(row, columns.data());
  for (int site = 0; site < std::min(shape.sites, most_portrait_sites); ++site) {
    const float* own = &columns[site * shape.channels];
    const bool is_state = shape.binary && shape.channels > 1;
    shown.push_back(is_state ? static_cast<float>(std::max_element(own, own + shape.channels) - own) : *own);
  }
}

std::vector<double> momenta_of(Network& network, const Eigenmodes& modes, const View& slices, int L) {
  Eigen::ArrayXXd power = Eigen::ArrayXXd::Zero(1 + L / 2, modes.vectors.cols());
  for (const Pick& pick : spread_over(slices, 128)) {
    std::vector<Pick> shifted(L, pick);
    for (int shift = 0; shift < L; ++shift) shifted[shift].shift = shift;
    const Features values = modes.of(network.embed(slices, shifted));
    for (int k = 0; k < power.rows(); ++k) {
      Eigen::ArrayXcd amplitudes = Eigen::ArrayXcd::Zero(power.cols());
      for (int x = 0; x < L; ++x)
        amplitudes += std::polar(1.0, 2 * std::numbers::pi * k * x / L) * values.row(x).array();
      power.row(k) += (k == 0 || 2 * k == L ? 1 : 2) * amplitudes.abs2();
    }
  }
  std::vector<double> momenta;
  for (const auto& own : power.colwise()) momenta.push_back(std::max_element(own.begin(), own.end()) - own.begin());
  return momenta;
}

}  // namespace

Portraits portray(Network& network, const Eigenmodes& modes, const View& slices, const SliceShape& shape) {
  Portraits portraits;
  const std::vector<Pick> picks = spread_over(slices, 4096);
  const Features values = modes.of(network.embed(slices, picks));
  std::vector<int> order(picks.size());
  std::iota(order.begin(), order.end(), 0);
  for (int mode = 0; mode < std::min<int>(portrayed_modes, values.cols()); ++mode) {
    std::ranges::stable_sort(order, {}, [&](int i) { return values(i, mode); });
    for (int example = 0; example < portrait_examples; ++example) {
      const int i = order[(2 * example + 1) * order.size() / (2 * portrait_examples)];
      portraits.values.push_back(values(i, mode));
      add_sites(slices, picks[i].row, shape, portraits.slices);
    }
  }
  if (shape.sites == shape.side) portraits.momenta = momenta_of(network, modes, slices, shape.side);
  return portraits;
}

}  // namespace infodim::modes
