#include "data/dataset.hpp"

#include <fmt/format.h>
#include <cmath>

#include "base/error.hpp"

namespace infodim {

const Declarations<Holdout>& Holdout::declared() {
  static const auto declared =
      Declarations<Holdout>("training")
          .number("test", &Holdout::test, 0, 1e8, "Held-out rows: their share of N if below 1, else their number.")
          .also_in("data")
          .unless("N", {0.0});
  return declared;
}

int Holdout::rows_of(const Shape& shape) const {
  const int all_rows = shape.rows, together = shape.rows_together;
  if (all_rows == 0) return 0;
  if (test >= 1 && test != std::floor(test)) {
    throw BadSetting("test", fmt::format("test cannot be {}; give a share below 1, or a whole number of rows", test));
  }
  const int rows = together * static_cast<int>(std::round((test < 1 ? test * all_rows : test) / together));
  if (rows < 2 || all_rows - rows < 2) {
    throw BadSetting("test", fmt::format("test = {} holds out {} of N = {} rows, but training and testing each need "
                                         "at least {}; change test, or give more rows",
                                         test, rows, all_rows, std::max(together, 2)));
  }
  return rows;
}

}  // namespace infodim
