#include "data/recordings/prepare.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <map>
#include <set>

#include "base/random.hpp"

using namespace infodim;

namespace {

using Row = std::vector<float>;
using Sample = std::array<Row, 2>;

constexpr int rows = 3000;

Row drawn(int width, auto draw) {
  Row row(width);
  for (float& value : row) value = static_cast<float>(draw());
  return row;
}

Sample sample_of(const std::string& kind, int row, Random& random) {
  const auto normal = [&](int width) { return drawn(width, [&] { return random.normal(); }); };
  const auto bits = [&](int width, double share) { return drawn(width, [&] { return random.uniform() < share; }); };
  const auto rounded = [&] { return drawn(1, [&] { return std::round(10 * random.normal()) / 10; }); };
  const auto stimulus = [&](int length) {
    return drawn(2, [&, i = 0]() mutable { return std::sin(row / length + ++i); });
  };
  if (kind == "continuous") return {normal(3), normal(1)};
  if (kind == "labels") return {normal(5), bits(1, 0.5)};
  if (kind == "wide spins") return {bits(60, 0.5), bits(60, 0.5)};
  if (kind == "a dozen spins") return {bits(12, 0.5), bits(12, 0.5)};
  if (kind == "three spins") return {bits(3, 0.5), bits(3, 0.5)};
  if (kind == "sparse spikes") return {bits(30, 0.02), bits(30, 0.02)};
  if (kind == "held stimulus") return {bits(6, 0.05), stimulus(30)};
  if (kind == "silent trials") return {bits(2, 0.01), stimulus(5)};
  if (kind == "rounded") return {rounded(), rounded()};
  if (kind == "silences")
    return {random.uniform() < 0.15 ? Row(4) : normal(4), random.uniform() < 0.15 ? Row(4) : normal(4)};
  if (kind == "common silence") return random.uniform() < 0.03 ? Sample{Row(4), Row(4)} : Sample{normal(4), normal(4)};
  const Row state = kind == "equal bits" ? bits(10, 0.3) : Row{static_cast<float>(row % 50)};
  return {state, state};
}

std::vector<Sample> samples_of(const std::string& kind) {
  Random random({3, 4});
  std::vector<Sample> samples(rows);
  for (int row = 0; row < rows; ++row) samples[row] = sample_of(kind, row, random);
  return samples;
}

/// What is left of the samples when they are stored in this order.
std::vector<Sample> left_of(const std::vector<Sample>& samples, const std::vector<int>& order) {
  const auto recording = [&](int side) {
    Recording own{.rows = static_cast<int>(order.size()),
                  .width = static_cast<int>(samples[0][side].size()),
                  .incomplete = std::vector<bool>(order.size())};
    for (const int i : order) std::ranges::copy(samples[i][side], std::back_inserter(own.values));
    own.whole_numbers = std::ranges::all_of(own.values, [](float value) { return value == std::floor(value); });
    return std::make_shared<const Recording>(own);
  };
  Pairs pairs = make_pairs(recording(0), recording(1), {});
  drop_copies(pairs);
  std::vector<Sample> left;
  left.reserve(pairs.starts.size());
  for (const int start : pairs.starts) left.push_back(samples[order[start]]);
  return left;
}

std::vector<int> order_of(int count, const auto& sample_at) {
  std::vector<int> order(count);
  for (int i = 0; i < count; ++i) order[i] = sample_at(i);
  return order;
}

std::map<Sample, int> counts_of(const std::vector<Sample>& samples) {
  std::map<Sample, int> counts;
  for (const Sample& sample : samples) ++counts[sample];
  return counts;
}

}  // namespace

TEST_CASE("rows that repeat by chance all stay, and data that were stored twice come back as they were") {
  const std::string kind =
      GENERATE("continuous", "labels", "wide spins", "a dozen spins", "three spins", "sparse spikes", "held stimulus",
               "silent trials", "rounded", "silences", "common silence", "equal bits");
  CAPTURE(kind);
  const std::vector<Sample> samples = samples_of(kind);
  const int doubtful = kind == "a dozen spins" ? 1 : 0;  // Its one chance repeat cannot be told from a copy.
  CHECK(left_of(samples, order_of(rows, std::identity())).size() >= rows - doubtful);
  const std::vector<int> shuffled = Random({5, 6}).permutation(2 * rows);
  for (const auto& order :
       {order_of(2 * rows, [](int i) { return i % rows; }), order_of(2 * rows, [](int i) { return i / 2; }),
        order_of(2 * rows, [&](int i) { return shuffled[i] / 2; })}) {
    CAPTURE(order[1]);
    const std::map<Sample, int> truth = counts_of(samples);
    std::map<Sample, int> found = counts_of(left_of(samples, order));
    int misplaced = 0;
    for (const auto& [sample, count] : truth) misplaced += std::abs(found[sample] - count);
    CHECK(misplaced <= doubtful);
  }
}

TEST_CASE("a balanced design is no copy of itself") {
  CHECK(left_of(samples_of("balanced"), order_of(rows, std::identity())).size() == rows);
}

TEST_CASE("rows that were drawn with replacement are kept once each") {
  const std::string kind = GENERATE("continuous", "labels", "wide spins");
  CAPTURE(kind);
  Random random({7, 8});
  const std::vector<int> order = order_of(rows, [&](int) { return random.below(rows); });
  CHECK(left_of(samples_of(kind), order).size() == std::set(order.begin(), order.end()).size());
}

TEST_CASE("silence keeps its share, early and late, when a part of a recording is stored again") {
  const std::vector<Sample> left =
      left_of(samples_of("common silence"), order_of(rows + rows / 2, [](int i) { return i % rows; }));
  const std::vector<Sample> truth = samples_of("common silence");
  const Sample silence = {Row(4), Row(4)};
  for (const int first : {0, rows / 2}) {
    const auto silent = [&](const std::vector<Sample>& all) {
      return std::count(all.begin() + first, first == 0 ? all.begin() + rows / 2 : all.end(), silence);
    };
    CHECK(std::abs(silent(left) - silent(truth)) <= 5);
  }
}
