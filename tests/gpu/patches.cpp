#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "estimators/modes/patch_features.hpp"
#include "gpu/fixture.hpp"

using namespace infodim;

TEST_CASE("a GPU sums the features of patches as the CPU does") {
  const modes::Patches patches = GENERATE(modes::Patches{{5, 7, 1}, 3, 6}, modes::Patches{{4, 6, 5}, 1, 0});
  Random random({5, 6});
  const auto drawn = [&](int rows, int columns) -> RowMajor<float> {
    return RowMajor<float>::NullaryExpr(rows, columns, [&] { return random.normal(); });
  };
  const RowMajor<float> snapshots = drawn(3, patches.sites() * patches.channels), windows = drawn(patches.sites(), 19);
  const View view{.rows = 3,
                  .width = static_cast<int>(snapshots.cols()),
                  .reals = {snapshots.data(), snapshots.data() + snapshots.size()}};
  modes::PatchFeatures features(patches, drawn(patches.hidden, patches.inputs()));
  const auto sums_on = [&](const Device& device) {
    RowMajor<double> all = RowMajor<double>::Zero(2 * patches.features(), windows.cols());
    features.sum(view, std::vector{2, 0}, windows, device, [&](size_t place, const RowMajor<double>& sums) {
      all.middleRows(place * sums.rows(), sums.rows()) = sums;
    });
    return all;
  };
  testing::on_gpu([&](testing::Products) { CHECK(sums_on(testing::first_gpu).isApprox(sums_on({}), 1e-5)); });
}
