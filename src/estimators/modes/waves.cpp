#include "estimators/modes/waves.hpp"

#include <algorithm>
#include <numbers>
#include <unsupported/Eigen/FFT>

namespace infodim::modes {
namespace {

/// Seven are all that a cell of 2 x 2 x 2 sites has.
constexpr size_t most_peaks = 7;
constexpr float least_share_of_highest = 0.2;

int opposite(const Patches& patches, int periods) {
  for (int axis = 0; axis < 3; ++axis) {
    const int own = patches.place(periods, axis);
    periods = patches.moved(patches.moved(periods, axis, -own), axis, -own);
  }
  return periods;
}

void transform(Eigen::VectorXcf& field, const Patches& patches, Eigen::FFT<float>& fft) {
  for (int axis = 0; axis < patches.axes(); ++axis) {
    const int extent = patches.extents[axis];
    // The fastest axis is transformed and becomes the slowest, so the last turn restores the order.
    Eigen::MatrixXcf lines(extent, field.size() / extent);
    for (Eigen::Index line = 0; line < lines.cols(); ++line) fft.fwd(&lines(0, line), &field[line * extent], extent);
    field = lines.transpose().reshaped();
  }
}

bool is_peak(const Eigen::VectorXf& power, const Patches& patches, int periods) {
  for (int step = 0; step < 27; ++step) {
    const int near =
        patches.moved(patches.moved(patches.moved(periods, 0, step % 3 - 1), 1, step / 3 % 3 - 1), 2, step / 9 - 1);
    if (power[near] > power[periods]) return false;
  }
  return true;
}

}  // namespace

Eigen::VectorXf Wave::over(const Patches& patches) const {
  const double height = periods == opposite(patches, periods) ? 1 : std::numbers::sqrt2;
  return Eigen::VectorXf::NullaryExpr(patches.sites(), [&](Eigen::Index site) {
    double turns = is_sine ? -0.25 : 0;
    for (int axis = 0; axis < 3; ++axis)
      turns += 1.0 * patches.place(periods, axis) * patches.place(site, axis) / patches.extents[axis];
    return static_cast<float>(height * std::cos(2 * std::numbers::pi * turns));
  });
}

std::vector<Wave> find_waves(PatchFeatures& features, const View& snapshots, std::span<const int> rows,
                             const Eigen::VectorXd& mean, const Eigen::MatrixXd& white, Random& random) {
  const Patches& patches = features.patches();
  Eigen::FFT<float> fft;
  Eigen::VectorXf power = Eigen::VectorXf::Zero(patches.sites());
  // A random mixture of the features has, on average, the sum of their powers. So one transform serves them all.
  for (const int row : rows) {
    const Eigen::MatrixXd mixture = Eigen::MatrixXd::NullaryExpr(white.cols(), 2, [&] { return random.normal(); });
    const Eigen::MatrixXd readout = white.lazyProduct(mixture);
    RowMajor<float> fields = features.fields(snapshots, row, readout);
    fields.colwise() -= readout.transpose().lazyProduct(mean).cast<float>().eval();
    Eigen::VectorXcf field(patches.sites());
    field.real() = fields.row(0);
    field.imag() = fields.row(1);
    transform(field, patches, fft);
    power += field.cwiseAbs2();
  }
  std::vector<int> peaks;
  for (int periods = 1; periods < patches.sites(); ++periods) {
    const int other = opposite(patches, periods);
    if (periods < other) power[periods] = power[other] = (power[periods] + power[other]) / 2;
  }
  std::vector<float> sorted(power.begin(), power.end());
  std::ranges::sort(sorted);
  const float least = std::lerp(sorted[sorted.size() / 2], sorted.back(), least_share_of_highest);
  for (int periods = 1; periods < patches.sites(); ++periods) {
    if (power[periods] > least && periods <= opposite(patches, periods) && is_peak(power, patches, periods))
      peaks.push_back(periods);
  }
  std::ranges::stable_sort(peaks, std::greater(), [&](int periods) { return power[periods]; });
  peaks.resize(std::min(peaks.size(), most_peaks));

  std::vector<Wave> waves(1);
  for (const int periods : peaks) {
    waves.push_back({periods, false});
    if (periods != opposite(patches, periods)) waves.push_back({periods, true});
  }
  return waves;
}

}  // namespace infodim::modes
