#include "report/inspection/shared_modes.hpp"

#include <algorithm>
#include <numeric>

#include "base/random.hpp"

namespace infodim::report {
namespace {

using Floats = RowMajor<float>;
using Pair = std::array<Floats, 2>;

constexpr int chunk_rows = 4096;

/// In the form of `like`, which a critic may rely on.
View view_of(const Floats& values, const View& like) {
  View view{static_cast<int>(values.rows()), like.width};
  if (!like.binary()) {
    view.reals.assign(values.data(), values.data() + values.size());
    return view;
  }
  view.bits.resize(size_t{1} * view.rows * view.words());
  for (size_t row = 0; row < view.rows; ++row) {
    const float* own = values.data() + row * view.width;
    for (int column = 0; column < view.width; ++column)
      view.bits[row * view.words() + column / 64] |= uint64_t{own[column] > 0} << (column % 64);
  }
  return view;
}

Floats rows_of(const View& view, std::span<const int> rows) {
  Floats values(rows.size(), view.width);
  for (size_t i = 0; i < rows.size(); ++i) view.read(rows[i], values.data() + i * view.width);
  return values;
}

Pair embed(const Inside& inside, const Pair& values) {
  const Dataset& data = inside.data;
  const int rows = static_cast<int>(values[0].rows());
  const Embeddings z = inside.embed({view_of(values[0], data.x), view_of(values[1], data.y), rows, data.origin});
  const Eigen::Index size = std::ssize(z.x) / rows;
  return {Eigen::Map<const Floats>(z.x.data(), rows, size), Eigen::Map<const Floats>(z.y.data(), rows, size)};
}

/// The first column of each run that belongs to one site, and then the width.
std::vector<int> site_starts(const std::vector<int>& sites, int width) {
  std::vector<int> starts;
  for (int column = 0; column < width; ++column) {
    if (column == 0 || sites.size() != width || sites[column] != sites[column - 1]) starts.push_back(column);
  }
  starts.push_back(width);
  return starts;
}

/// `axes` take an embedding to the leading modes, each of unit variance.
Pair importances(const Inside& inside, const Pair& axes) {
  const Dataset& data = inside.data;
  const std::array starts = {site_starts(data.geometry.x_sites, data.x.width),
                             site_starts(data.geometry.y_sites, data.y.width)};
  const int sites = static_cast<int>(std::max(starts[0].size(), starts[1].size())) - 1;
  // The cost grows as the square of the width, so wide views make do with fewer samples.
  const int count =
      std::min(static_cast<int>(std::clamp(1e9 / sites / (data.x.width + data.y.width), 16.0, 512.0)), data.x.rows / 2);
  const std::vector<int> order = Random(origin_of({{"purpose", "inspect"}})).permutation(data.x.rows);
  const std::span own = std::span(order).first(count), other = std::span(order).last(count);
  const Pair samples = {rows_of(data.x, own), rows_of(data.y, own)},
             donors = {rows_of(data.x, other), rows_of(data.y, other)};
  const Pair before = embed(inside, samples);

  Pair found = {Floats::Zero(axes[0].cols(), data.x.width), Floats::Zero(axes[1].cols(), data.y.width)};
  for (int first = 0, most = std::max(chunk_rows / count, 1); first < sites; first += most) {
    const int together = std::min(most, sites - first);
    const auto for_each_site = [&](const auto& visit) {
      for (size_t side = 0; side < 2; ++side) {
        for (int site = first; site < std::min<int>(first + together, std::ssize(starts[side]) - 1); ++site)
          visit(side, Eigen::Index{site - first} * count, starts[side][site],
                starts[side][site + 1] - starts[side][site]);
      }
    };
    Pair changed = {samples[0].replicate(together, 1), samples[1].replicate(together, 1)};
    for_each_site([&](size_t side, Eigen::Index row, int column, int columns) {
      changed[side].block(row, column, count, columns) = donors[side].middleCols(column, columns);
    });
    const Pair after = embed(inside, changed);
    for_each_site([&](size_t side, Eigen::Index row, int column, int columns) {
      const Floats change = (after[side].middleRows(row, count) - before[side]).lazyProduct(axes[side]);
      found[side].middleCols(column, columns).colwise() =
          change.colwise().norm().transpose() / std::sqrt(static_cast<float>(count));
    });
  }
  return found;
}

}  // namespace

SharedModes find_shared_modes(const Inside& inside) {
  const Dataset& data = inside.data;
  SharedModes found;
  for (int first = 0; first < data.x.rows; first += chunk_rows) {
    std::vector<int> rows(std::min(chunk_rows, data.x.rows - first));
    std::iota(rows.begin(), rows.end(), first);
    const Pair part = embed(inside, {rows_of(data.x, rows), rows_of(data.y, rows)});
    for (size_t side = 0; side < 2; ++side) {
      if (first == 0) found.embeddings[side].resize(data.x.rows, part[side].cols());
      found.embeddings[side].middleRows(first, part[side].rows()) = part[side];
    }
  }
  const auto centred = [&](const Floats& z) {
    RowMajor<double> own = z.cast<double>();
    const Eigen::RowVectorXd mean = own.topRows(data.train_rows).colwise().mean();
    own.rowwise() -= mean;
    return own;
  };
  const std::array z = {centred(found.embeddings[0]), centred(found.embeddings[1])};
  const Svd turned = svd(z[0].topRows(data.train_rows).transpose() * z[1].topRows(data.train_rows));
  Pair axes = {turned.left.cast<float>(), turned.right.cast<float>()};
  for (size_t side = 0; side < 2; ++side) {
    found.modes[side] = (z[side] * (side == 0 ? turned.left : turned.right)).cast<float>();
    axes[side] = Floats(axes[side].leftCols(std::min<Eigen::Index>(shown_modes, axes[side].cols())));
    for (Eigen::Index k = 0; k < axes[side].cols(); ++k)
      axes[side].col(k) *= std::sqrt(static_cast<float>(data.x.rows)) / found.modes[side].col(k).norm();
  }
  found.importances = importances(inside, axes);
  return found;
}

}  // namespace infodim::report
