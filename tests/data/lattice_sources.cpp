#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "data/slices.hpp"
#include "data/source.hpp"
#include "lattice/enumeration.hpp"
#include "support/reference.hpp"

using namespace infodim;

namespace {

Values task(Values changes) {
  changes.merge(Values{{"source", "ising"}, {"L", 9.0}, {"T", 2.3}, {"N", 300.0}, {"seed", 0.0}});
  return changes;
}

Dataset draw(const Values& changes) { return source_of(task(changes)).draw(task(changes), 30, {}); }
Shape shape(const Values& changes) { return source_of(task(changes)).shape(task(changes)); }

/// From the frequencies of whole views, with Miller and Madow's correction.
double counted_information_bits(const Dataset& data) {
  const auto entropy = [&](const auto& symbol_of) {
    std::map<uint64_t, double> counts;
    for (int row = 0; row < data.x.rows; ++row) ++counts[symbol_of(row)];
    double nats = (counts.size() - 1) / (2.0 * data.x.rows);
    for (const auto& [symbol, count] : counts) nats -= count / data.x.rows * std::log(count / data.x.rows);
    return nats / std::log(2);
  };
  return entropy([&](int row) { return data.x.bits[row]; }) + entropy([&](int row) { return data.y.bits[row]; }) -
         entropy([&](int row) { return data.x.bits[row] << 32 | data.y.bits[row]; });
}

}  // namespace

TEST_CASE("the views of each split share the enumerated information") {
  for (const auto& row : testing::reference_table("enumeration.csv")) {
    if (row["T"] != 2.5 || (row["L"] != 3 && (row["L"] != 5 || row.text("split") != "quadrants"))) continue;
    CAPTURE(row["L"], row.text("split"));
    const Dataset data = draw({{"L", row["L"]}, {"T", 2.5}, {"N", 1e5}, {"split", row.text("split")}});
    CHECK(std::abs(counted_information_bits(data) - row["mi_bits"]) < 0.015);
  }
}

TEST_CASE("the Potts model's views share the enumerated information") {
  const Values changes = {
      {"source", "potts"}, {"L", 3.0}, {"T", 1.0}, {"N", 1e6}, {"split", GENERATE("rows", "quadrants")}};
  const double truth = number(enumerate(source_of(changes).lattice(changes)), "mi_bits");
  CHECK(std::abs(counted_information_bits(draw(changes)) - truth) < 0.01);
}

TEST_CASE("slices pair each row with the one at the distance") {
  const Values changes = task({{"L", 4.0}, {"split", "slices"}, {"aspect", 3.0}, {"distance", 2.0}, {"N", 84.0}});
  const Slices slices = source_of(changes).slices(changes, {});
  const Dataset data = paired(slices, 30);
  REQUIRE(data.x.rows == 7 * 10);
  CHECK(shape(changes).rows == data.x.rows);
  const View training = slices.read(0, 4);
  for (int row = 0; row < data.train_rows; ++row) {
    CHECK(data.x.bits[row] == training.bits[row % 4 * 12 + row / 4]);
    CHECK(data.y.bits[row] == training.bits[row % 4 * 12 + row / 4 + 2]);
  }
}

TEST_CASE("views have the widths of their splits") {
  const auto widths = [](const Values& changes) { return std::pair(shape(changes).x_width, shape(changes).y_width); };
  CHECK(widths({}) == std::pair(45, 36));
  CHECK(widths({{"split", "rows"}}) == std::pair(36, 45));
  CHECK(widths({{"split", "quadrants"}}) == std::pair(16, 16));
  CHECK(widths({{"split", "rows"}, {"reduce", "boundary"}}) == std::pair(18, 18));
  CHECK(widths({{"L", 4.0}, {"reduce", "boundary"}}).first == 8);
  CHECK(widths({{"axes", 3.0}}) == std::pair(9 * 45, 9 * 36));
  CHECK(widths({{"source", "potts"}, {"q", 4.0}}) == std::pair(4 * 45, 4 * 36));
  CHECK(widths({{"source", "potts"}, {"axes", 3.0}, {"split", "slices"}}) == std::pair(3 * 81, 3 * 81));
  CHECK_THROWS_AS(shape({{"axes", 3.0}, {"sampler", "metropolis"}}), BadSetting);
  CHECK_THROWS_AS(shape({{"split", "quadrants"}, {"reduce", "boundary"}}), BadSetting);
}

TEST_CASE("each seed and temperature draws its own spins, and other settings leave them alone") {
  CHECK(draw({}).x.bits == draw({{"kz", 3.0}}).x.bits);
  CHECK(draw({}).x.bits != draw({{"seed", 1.0}}).x.bits);
  CHECK(draw({}).x.bits != draw({{"T", 2.3000001}}).x.bits);
}

TEST_CASE("noise is white, of the size asked for, and added to the same spins") {
  const double noise = GENERATE(0.5, 2.0);
  const Dataset clean = draw({}), noisy = draw({{"noise", noise}});
  const auto added = [&](int row, int column) {
    return (noisy.x.reals[row * noisy.x.width + column] * std::hypot(1, noise) - (clean.x.bit(row, column) ? 1 : -1)) /
           noise;
  };
  double mean = 0, variance = 0, neighbours = 0;
  const double count = 299 * 44;
  for (int row = 1; row < 300; ++row) {
    for (int column = 1; column < 45; ++column) {
      mean += added(row, column) / count;
      variance += added(row, column) * added(row, column) / count;
      neighbours += added(row, column) * (added(row, column - 1) + added(row - 1, column)) / count;
    }
  }
  CHECK(std::abs(mean) < 4 / std::sqrt(count));
  CHECK(std::abs(variance - 1) < 4 * std::sqrt(2 / count));
  CHECK(std::abs(neighbours) < 4 * std::sqrt(2 / count));
}
