#include "kernels/cpu/doubles.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "base/random.hpp"
#include "support/instruction_sets.hpp"

using namespace infodim;
using namespace infodim::kernels::cpu;

namespace {

std::vector<double> normals(size_t count, Random& random) {
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  return values;
}

}  // namespace

TEST_CASE("double products equal the plain sums at any size, transposed or not") {
  testing::on_every_instruction_set([] {
    Random random({6, 1});
    for (int round = 0; round < 40; ++round) {
      const size_t rows = 1 + random.below(11), depth = 1 + random.below(300), columns = 1 + random.below(60);
      const std::vector<double> a = normals(rows * depth, random), b = normals(depth * columns, random);
      const StridedDoubles left{a.data(), rows, depth, round % 2 == 0 ? depth : 1, round % 2 == 0 ? 1 : rows};
      std::vector<double> sums(rows * columns, 1);
      add_product(left, b.data(), columns, sums.data());
      double worst = 0;
      for (size_t cell = 0; cell < sums.size(); ++cell) {
        double truth = 1;
        for (size_t k = 0; k < depth; ++k) {
          truth += a[cell / columns * left.row_step + k * left.column_step] * b[k * columns + cell % columns];
        }
        worst += std::abs(sums[cell] - truth);
      }
      CAPTURE(rows, depth, columns);
      CHECK(worst < 1e-13 * sums.size());
    }
  });
}

TEST_CASE("the logarithm and the softmax equal the library's") {
  testing::on_every_instruction_set([] {
    Random random({6, 2});
    for (size_t count = 1; count < 20; ++count) {
      std::vector<double> logs = normals(count, random), values;
      double sum = 0;
      for (double& log : logs) sum += values.emplace_back(std::exp(log = 20 * log - 500));
      std::vector<double> shares = logs, found_logs = values;
      CHECK(std::abs(softmax(shares, -300) - std::log(sum)) < 1e-12);
      take_logarithms(found_logs);
      for (size_t i = 0; i < count; ++i) {
        CHECK(std::abs(shares[i] * sum / values[i] - 1) < 1e-12);
        CHECK(std::abs(found_logs[i] - logs[i]) < 1e-12);
      }
    }
  });
}
