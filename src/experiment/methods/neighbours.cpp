// `method: levina_bickel` and `method: two_nn`: each view's own dimension, from its rows' nearest neighbours.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "data/source.hpp"
#include "estimators/classical/intrinsic.hpp"
#include "experiment/method.hpp"

namespace infodim {
namespace {

Needs neighbours_needs(const Values& task) {
  const Source& source = source_of(task);
  const Shape shape = source.finite_shape(task);
  const double rows = std::min(shape.rows, intrinsic_most_rows), columns = shape.x_width + shape.y_width;
  return {source.seconds(task) + rows * rows * (8e-9 + 3e-11 * columns), shape.bytes() + rows * (6 * columns + 2000)};
}

Record run_neighbours(const Values& task, const Device& device) {
  const bool is_two_nn = text(task, "method") == "two_nn";
  const Dataset data = source_of(task).draw(task, 0, device);
  const int neighbours = is_two_nn ? 2 : LevinaBickel::declared().read(task).neighbours;
  const IntrinsicDimension x = intrinsic_dimension(data.x, neighbours), y = intrinsic_dimension(data.y, neighbours);
  const double d_x = is_two_nn ? x.two_nn : x.levina_bickel, d_y = is_two_nn ? y.two_nn : y.levina_bickel;
  if (!std::isfinite(d_x + d_y)) {
    throw std::runtime_error(
        "too few rows are distinct, or their distances are tied, as those of spins are; use method: neural");
  }
  Record row{data.observables};
  row.values.insert({{"d_eff", (d_x + d_y) / 2}, {"d_x", d_x}, {"d_y", d_y}, {"copies", 1.0 * (x.copies + y.copies)}});
  return row;
}

Method neighbour_method(const std::string& name, const std::string& help, const std::vector<Setting>& settings) {
  return {.name = name,
          .help = help + " It measures each view alone, noise included, on at most 20,000 rows.",
          .revision = 1,
          .settings = settings,
          .results = {{"d_eff", "", "The mean of d_x and d_y.", 0, Quantity::Kind::dimension},
                      {"d_x", "", "The intrinsic dimension of X.", 0, Quantity::Kind::dimension},
                      {"d_y", "", "That of Y.", 0, Quantity::Kind::dimension},
                      {"copies", "rows", "Dropped from the two views, as copies or near-copies of another row."}},
          .needs = neighbours_needs,
          .run = run_neighbours,
          .uses_gpu = false};
}

}  // namespace

Method levina_bickel_method() {
  return neighbour_method("levina_bickel", "Levina and Bickel's maximum-likelihood dimension.",
                          settings_of<LevinaBickel>());
}

Method two_nn_method() {
  return neighbour_method("two_nn", "Facco et al.'s dimension, from the two nearest neighbours.", {});
}

}  // namespace infodim
