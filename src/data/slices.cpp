#include "data/slices.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <cmath>

#include "base/error.hpp"

namespace infodim {
namespace {

void append_row(const View& from, size_t row, View& to) {
  ++to.rows;
  if (from.binary()) {
    std::copy_n(&from.bits[row * from.words()], from.words(), std::back_inserter(to.bits));
  } else {
    to.reals.resize(to.reals.size() + to.width);
    from.read(row, &to.reals[to.reals.size() - to.width]);
  }
}

}  // namespace

Shape SliceShape::of_pairs() const {
  if (2 * distance > length) {
    throw BadSetting("distance", fmt::format("distance = {} is more than half the lattice's length of {}; lower it, or "
                                             "use a longer lattice",
                                             distance, length));
  }
  return {lattices * (length - distance), columns(), columns(), binary, length - distance};
}

std::string rounding_caution(const SliceShape& shape, const Values& task) {
  // A gap is divided by the true distance, which matters again only where the way around the lattice does.
  const bool is_felt = text(task, "method") != "modes" || (shape.is_strip() && shape.length < 16 * shape.side);
  if (!is_felt || number(task, "distance") > 0 || shape.side % 8 == 0) return "";
  return fmt::format("at L = {} the distance L/8 is rounded to {}, so sizes are not quite alike; use multiples of 8",
                     shape.side, shape.distance);
}

Steps steps_of(const View& rows, const std::vector<int>& extents, int channels) {
  const int count = std::min(rows.rows, 20'000);
  Eigen::ArrayXf row(rows.width);
  Eigen::ArrayXXd inner = Eigen::ArrayXXd::Zero(count, extents.size()), seam = inner;
  for (int64_t i = 0; i < count; ++i) {
    rows.read(i * rows.rows / count, row.data());
    for (int axis = 0, stride = channels; axis < std::ssize(extents); stride *= extents[axis++]) {
      const int reach = stride * (extents[axis] - 1);
      const auto lines = Eigen::ArrayXXf::Map(row.data(), reach + stride, rows.width / (reach + stride));
      inner(i, axis) = (lines.topRows(reach) - lines.bottomRows(reach)).square().sum() / (extents[axis] - 1.0);
      seam(i, axis) = (lines.topRows(stride) - lines.bottomRows(stride)).square().sum();
    }
  }
  Steps steps;
  for (int axis = 0; axis < std::ssize(extents); ++axis) {
    const Eigen::VectorXd excess = seam.col(axis) - inner.col(axis);
    steps.mean_square += inner.col(axis).mean() * extents[axis] * channels / rows.width / extents.size();
    steps.has_open_edges |= std::abs(excess.sum()) > std::max(0.1 * inner.col(axis).sum(), 8 * excess.norm());
  }
  return steps;
}

Skew skew_of(const View& slices, const SliceShape& shape) {
  const int count = std::min(slices.rows - slices.rows / shape.length, 50'000), L = shape.side;
  Eigen::ArrayXXf row(shape.channels, L), next = row, sums = Eigen::ArrayXXf::Zero(shape.channels, L);
  Eigen::ArrayX4d steps(count, 4);  // Across, along, and on each diagonal.
  double squares = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t pair = i * (slices.rows - slices.rows / shape.length) / count,
                  first = pair + pair / (shape.length - 1);
    slices.read(first, row.data());
    slices.read(first + 1, next.data());
    const auto ahead = [&](const Eigen::ArrayXXf& a, const Eigen::ArrayXXf& b) {
      return (a.leftCols(L - 1) - b.rightCols(L - 1)).square().sum() + (a.col(L - 1) - b.col(0)).square().sum();
    };
    steps.row(i) << ahead(row, row), (row - next).square().sum(), ahead(row, next), ahead(next, row);
    sums += row;
    squares += row.square().sum();
  }
  const double opposed = 4 * (squares / count - L * (sums.rowwise().mean() / count).square().sum());
  const auto differ = [&](int first, double allowed) {
    const Eigen::VectorXd excess = steps.col(first) - steps.col(first + 1);
    const double usual = steps.middleCols(first, 2).mean();  // In an antiferromagnet, what it lacks of the most.
    return std::abs(excess.mean()) > 2 * allowed * std::min(usual, opposed - usual) + 5 * excess.norm() / count;
  };
  // A cylinder's own axes differ by about 1 / L^2.
  return differ(2, 0) ? Skew::sheared : differ(0, 3.0 / (L * L)) ? Skew::stretched : Skew::square;
}

Dataset paired(const Slices& slices, int held_out) {
  const SliceShape& shape = slices.shape;
  const Shape pairs = shape.of_pairs();
  const int training = shape.lattices - held_out / pairs.rows_together;
  Dataset data{{0, pairs.x_width}, {0, pairs.y_width}, pairs.rows - held_out, slices.origin};
  for (const auto& [first, end] : {std::pair(0, training), {training, shape.lattices}}) {
    if (first == end) continue;
    const View part = slices.read(first, end);
    // Successive rows come from different lattices, since neighbouring slices are alike and would share a batch.
    for (int slice = 0; slice < pairs.rows_together; ++slice) {
      for (size_t row = slice; row < part.rows; row += shape.length) {
        append_row(part, row, data.x);
        append_row(part, row + shape.distance, data.y);
      }
    }
  }
  data.observables = slices.observables();
  return data;
}

}  // namespace infodim
