#include "lattice/ising/exact/pointwise.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>

#include "base/interrupt.hpp"
#include "lattice/ising/exact/exact.hpp"

namespace infodim::ising {
namespace {

std::vector<Bond> cut_bonds(int L, Split split) {
  std::vector<bool> in_x(L * L);
  for (const int site : split_sites(L, split).x) in_x[site] = true;
  std::vector<Bond> cut;
  for (int row = 0; row < L; ++row) {
    for (int column = 0; column < L; ++column) {
      for (const Site next : {Site{row, (column + 1) % L}, Site{(row + 1) % L, column}}) {
        if (in_x[row * L + column] != in_x[next.row * L + next.column]) cut.push_back({{row, column}, next});
      }
    }
  }
  return cut;
}

constexpr int controls = 3;

/// Every bond is broken with the same known chance, and a sample's value depends mostly on these.
std::array<std::span<const Bond>, controls> control_bonds(const Pointwise& pointwise) {
  return {pointwise.cut, pointwise.x.ports, pointwise.y.ports};
}

double broken_share(const Settings& settings) { return (2 + kaufman(settings.L, settings.T).energy) / 4; }

double seconds_per_value(const Settings& settings) {
  const bool diagonal = settings.split == Split::diagonal;
  const double walls = (diagonal ? 4 : 2) * settings.L * broken_share(settings);
  return 3e-7 * settings.L + (diagonal ? 3 : 4) * walls * walls * (3e-9 + 2e-11 * walls);
}

/// A shifted sample is a sample too, and shows the cut other spins. That pays where values are cheap, which is at the
/// low temperatures where they scatter most.
int shifts_per_sample(const Settings& settings) {
  return std::clamp(static_cast<int>(4e-6 * settings.L / seconds_per_value(settings)), 1, 8);
}

/// What the samples' scatter cannot show: rounding, and the pairs of flips across the cut that carry the information
/// beyond the first bit in a cold lattice, when too few of them were drawn. A pair is worth about 4 beta nats.
double least_error_bits(const Pointwise& pointwise, double evaluations) {
  const double rounding = 16 * std::numeric_limits<double>::epsilon() * pointwise.ln_z;
  const double pairs = evaluations * pointwise.cut.size() * std::exp(-12 * pointwise.beta);
  const double rare = pairs < 30 ? 4 * pointwise.beta * std::sqrt(pairs) / evaluations : 0;
  return std::hypot(rounding, rare) / std::numbers::ln2;
}

}  // namespace

Mean controlled_mean(const Eigen::VectorXd& values, const Eigen::MatrixXd& controls) {
  constexpr int fewest_rows_per_slope = 10;
  const auto rows = values.size();
  const auto used = rows >= fewest_rows_per_slope * controls.cols() ? controls.cols() : 0;

  // Gram-Schmidt: each column in turn is taken out of the later ones, and their means are corrected alike.
  Eigen::MatrixXd columns(rows, used + 1);
  columns << controls.leftCols(used), values;
  const Eigen::RowVectorXd sizes = columns.colwise().squaredNorm();
  Eigen::RowVectorXd means = columns.colwise().mean();
  columns.rowwise() -= means;
  double leverage = 1.0 / rows;
  auto freedom = rows - 1;
  for (int control = 0; control < used; ++control) {
    const double spread = columns.col(control).squaredNorm();
    if (spread <= 1e-20 * sizes[control]) continue;  // It never varied, or it repeats the earlier ones.
    for (int later = control + 1; later <= used; ++later) {
      const double slope = columns.col(control).dot(columns.col(later)) / spread;
      columns.col(later) -= slope * columns.col(control);
      means[later] -= slope * means[control];
    }
    leverage += means[control] * means[control] / spread;
    --freedom;
  }
  return {means[used], std::sqrt(columns.col(used).squaredNorm() / freedom * leverage)};
}

double Pointwise::bits(const Spins& spins) const {
  const auto cut_sum = std::ssize(cut) - 2 * std::ssize(broken_among(cut, spins));
  return (beta * cut_sum + ln_z - x.ln_z(spins) - y.ln_z(spins)) / std::numbers::ln2;
}

Pointwise pointwise_information(int L, double T, Split split) {
  const double beta = 1 / T;
  const bool diagonal = split == Split::diagonal;
  return {beta, kaufman(L, T).ln_z, cut_bonds(L, split), diagonal ? upper_triangle(L, beta) : band(L, beta, 0, L / 2),
          diagonal ? lower_triangle(L, beta) : band(L, beta, L / 2, L - L / 2)};
}

PointwiseMean::PointwiseMean(const Settings& settings, double seed)
    : settings_(settings),
      pointwise_(pointwise_information(settings.L, settings.T, settings.split)),
      random_(stream(origin(settings, seed), Purpose::translations)),
      shifts_(shifts_per_sample(settings)),
      sums_(Eigen::ArrayXXd::Zero(std::min(settings.N, most_batches), 2 + controls)) {}

void PointwiseMean::add(const lattice::Samples& samples, int count) {
  const int L = settings_.L;
  const auto wrap = [L](int position) { return position < L ? position : position - L; };
  for (int sample = 0; sample < count; ++sample) {
    throw_if_interrupted();
    auto batch = sums_.row(static_cast<int>(added_++ * sums_.rows() / settings_.N));
    for (int shift = 0; shift < shifts_; ++shift) {
      const int down = static_cast<int>(random_.below(L)), right = static_cast<int>(random_.below(L));
      const Spins spins = [&](Site s) { return samples.spin(sample, wrap(s.row + down) * L + wrap(s.column + right)); };
      batch[0] += 1;
      batch[1] += pointwise_.bits(spins);
      for (int i = 0; i < controls; ++i) batch[2 + i] += broken_among(control_bonds(pointwise_)[i], spins).size();
    }
  }
}

Mean PointwiseMean::bits() const {
  Eigen::ArrayXXd excess = sums_.rightCols(controls).colwise() / sums_.col(0);
  const double share = broken_share(settings_);
  for (int i = 0; i < controls; ++i) excess.col(i) -= share * control_bonds(pointwise_)[i].size();
  const Mean mean = controlled_mean(sums_.col(1) / sums_.col(0), excess);
  if (!std::isfinite(mean.value)) throw std::runtime_error("a half's partition function was lost in rounding");
  return {mean.value, std::max(mean.error, least_error_bits(pointwise_, sums_.col(0).sum()))};
}

double PointwiseMean::seconds_per_sample(const Settings& settings) {
  return shifts_per_sample(settings) * seconds_per_value(settings);
}

}  // namespace infodim::ising
