#include "data/lattices.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <map>
#include <numeric>
#include <set>

#include "data/source.hpp"

using namespace infodim;
using namespace infodim::lattice;

namespace {

/// Both views of a row, back in their places.
std::vector<float> joined(const Dataset& data, int row) {
  const Lattices& lattices = *data.lattices;
  std::vector<float> whole(lattices.whole.width), values(whole.size());
  for (const auto& [view, columns] : {std::pair(&data.x, &lattices.columns.x), {&data.y, &lattices.columns.y}}) {
    view->read(row, values.data());
    for (int column = 0; column < view->width; ++column) whole[(*columns)[column]] = values[column];
  }
  return whole;
}

/// How many pairs of neighbours are equal in all their channels.
int like_bonds(const std::vector<float>& whole, const kernels::SymmetryGroup& group) {
  int count = 0;
  for (int site = 0; site < whole.size() / group.channels; ++site) {
    for (int axis = 0, stride = 1; axis < group.axes; ++axis, stride *= group.L) {
      const int next = site / stride % group.L == group.L - 1 ? site - (group.L - 1) * stride : site + stride;
      const auto own = whole.begin() + 1L * site * group.channels;
      count += std::equal(own, own + group.channels, whole.begin() + 1L * next * group.channels) ? 1 : 0;
    }
  }
  return count;
}

}  // namespace

TEST_CASE("a gap of an eighth leaves the rows 0 and 3L/8, and L/2 and 7L/8") {
  const int L = GENERATE(16, 24, 64);
  const Halves halves = split_sites(L, Split::rows, Reduce::boundary, 2, gap_distance(0.125, L));
  const auto rows_of = [&](const std::vector<int>& sites) {
    CHECK(sites.size() == 2 * L);
    return std::pair(sites.front() / L, sites.back() / L);
  };
  CHECK(rows_of(halves.x) == std::pair(0, 3 * L / 8));
  CHECK(rows_of(halves.y) == std::pair(L / 2, 7 * L / 8));
}

TEST_CASE("the views of every split lie just the distance apart") {
  const Split split = GENERATE(Split::rows, Split::diagonal, Split::quadrants);
  const int L = GENERATE(20, 21), distance = GENERATE(1, 2, 3, 5);
  const Halves halves = split_sites(L, split, Reduce::none, 2, distance);
  const auto apart = [&](int a, int b) { return std::min((a - b + L) % L, (b - a + L) % L); };
  int nearest = L;
  for (const int x : halves.x) {
    for (const int y : halves.y) nearest = std::min(nearest, std::max(apart(x / L, y / L), apart(x % L, y % L)));
  }
  CHECK(nearest == distance);
}

TEST_CASE("a gap is never rounded") {
  CHECK(gap_distance(0.1667, 12) == 2);
  CHECK_THROWS_WITH(gap_distance(0.125, 20),
                    Catch::Matchers::ContainsSubstring("2.5 sites") && Catch::Matchers::ContainsSubstring("L = 24"));
  CHECK_THROWS(gap_distance(0.01, 20));
}

TEST_CASE("every symmetry of a group is drawn about as often, and no other map") {
  const auto [symmetries, axes, order] =
      GENERATE(std::tuple(Symmetries::translations, 2, 9), std::tuple(Symmetries::spatial, 2, 9 * 8),
               std::tuple(Symmetries::all, 2, 9 * 8 * 2), std::tuple(Symmetries::spatial, 3, 27 * 48));
  const Settings settings{.L = 3, .symmetries = symmetries, .axes = axes};
  const int rows = 60 * order;
  View numbered{.rows = rows, .width = settings.sites(), .reals = std::vector<float>(1L * rows * settings.sites())};
  for (size_t i = 0; i < numbered.reals.size(); ++i) numbered.reals[i] = 1 + i % settings.sites();
  Dataset data = cut_views({numbered, false, settings, {5, 6}}, 0);
  const std::vector<float> unmoved = joined(data, 0);
  CHECK(std::ranges::is_sorted(unmoved));
  cut_anew(data, {0, rows}, 1);
  std::map<std::vector<float>, int> seen;
  for (int row = 0; row < rows; ++row) ++seen[joined(data, row)];
  CHECK(seen.size() == order);
  for (const auto& [image, count] : seen) CHECK(std::abs(count - 60) < 40);
}

TEST_CASE("a simulated lattice keeps its energy through every cut, and only the rows asked for change") {
  Values task = GENERATE(Values{{"source", "ising"}, {"L", 11.0}, {"T", 2.5}},
                         Values{{"source", "potts"}, {"L", 5.0}, {"T", 2.0}, {"axes", 3.0}, {"q", 4.0}});
  task.insert({{"N", 200.0}, {"seed", 0.0}, {"symmetries", "true"}});
  const Dataset drawn = source_of(task).draw(task, 20, {});
  const kernels::SymmetryGroup group = drawn.lattices->cutting.group;
  Dataset data = drawn;
  std::set<std::vector<float>> images;
  std::set<int> first_channel_counts;
  for (int round = 1; round <= 20; ++round) {
    cut_anew(data, data.training(), round);
    for (int row = 0; row < 180; row += 9)
      CHECK(like_bonds(joined(data, row), group) == like_bonds(joined(drawn, row), group));
    CHECK(joined(data, 180) == joined(drawn, 180));
    const std::vector<float>& image = *images.insert(joined(data, 0)).first;
    int count = 0;
    for (size_t column = 0; column < image.size(); column += group.channels) count += image[column] > 0 ? 1 : 0;
    first_channel_counts.insert(count);
  }
  CHECK(images.size() >= 18);
  CHECK(first_channel_counts.size() > 1);  // The states are relabelled.
}
