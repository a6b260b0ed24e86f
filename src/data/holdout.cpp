#include "data/holdout.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/error.hpp"

namespace infodim {

const Declarations<Holdout>& Holdout::declared() {
  static const auto declared =
      Declarations<Holdout>("training")
          .number("test", &Holdout::test, 0, 1e8, "Held-out rows: their share of N if below 1, else their number.")
          .also_in("data");
  return declared;
}

int Holdout::rows_of(int all_rows) const {
  if (test >= 1 && test != std::floor(test)) {
    throw BadSetting("test", fmt::format("test cannot be {}; give a share below 1, or a whole number of rows", test));
  }
  const int rows = static_cast<int>(test < 1 ? std::round(test * all_rows) : test);
  if (rows < 2 || all_rows - rows < 2) {
    throw BadSetting("test", fmt::format("test = {} holds out {} of N = {} rows, but training and testing each need "
                                         "at least 2; change test or raise N",
                                         test, rows, all_rows));
  }
  return rows;
}

}  // namespace infodim
