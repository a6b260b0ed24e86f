#include "data/standardise.hpp"

#include <cmath>
#include <numeric>

#include "base/interrupt.hpp"

namespace infodim {

const Declarations<Standardisation>& Standardisation::declared() {
  static const auto declared =
      Declarations<Standardisation>("data")
          .flag("standardise", &Standardisation::standardise,
                "Give each column zero mean and unit variance on the training rows. Images take one scale.")
          .also_in("training")
          .keeps_shape();
  return declared;
}

double ColumnMoments::mean_variance() const {
  return std::accumulate(variances.begin(), variances.end(), 0.0) / variances.size();
}

ColumnMoments column_moments(const View& view, Rows rows) {
  // Summing about the first row keeps large means from cancelling the digits away.
  std::vector<float> first(view.width), row(view.width);
  std::vector<double> sums(view.width), squares(view.width);
  view.read(rows.first, first.data());
  for (int i = 1; i < rows.count; ++i) {
    throw_if_interrupted();
    view.read(rows.first + i, row.data());
    for (int column = 0; column < view.width; ++column) {
      const double shifted = double{row[column]} - first[column];
      sums[column] += shifted;
      squares[column] += shifted * shifted;
    }
  }
  ColumnMoments moments;
  for (int column = 0; column < view.width; ++column) {
    const double mean = sums[column] / rows.count;
    moments.means.push_back(first[column] + mean);
    moments.variances.push_back(squares[column] / rows.count - mean * mean);
  }
  return moments;
}

Standardiser::Standardiser(const ColumnMoments& moments) : means_(moments.means) {
  for (const double variance : moments.variances) scales_.push_back(variance > 0 ? 1 / std::sqrt(variance) : 0);
}

void Standardiser::operator()(float* row) const {
  for (size_t column = 0; column < means_.size(); ++column) {
    row[column] = static_cast<float>((row[column] - means_[column]) * scales_[column]);
  }
}

std::array<ColumnMoments, 2> standardise(Dataset& data) {
  std::array<ColumnMoments, 2> both;
  for (View* view : {&data.x, &data.y}) {
    if (view->binary()) continue;
    ColumnMoments& moments = both[view == &data.y] = column_moments(*view, data.training());
    if (data.geometry.are_images()) std::ranges::fill(moments.variances, moments.mean_variance());
    const Standardiser standardiser(moments);
    for (size_t first = 0; first < view->reals.size(); first += view->width) standardiser(&view->reals[first]);
    if (!view->formed) continue;
    view->formed = [raw = std::move(view->formed), standardiser](size_t row, float* to) {
      raw(row, to);
      standardiser(to);
    };
  }
  return both;
}

}  // namespace infodim
