#include "lattice/ising/exact/exact.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <numbers>

#include "support/reference.hpp"

using namespace infodim::ising;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

TEST_CASE("enumeration gives the reference values") {
  const std::map<std::string, Split> splits = {
      {"diagonal", Split::diagonal}, {"rows", Split::rows}, {"quadrants", Split::quadrants}};
  const auto table = infodim::testing::reference_table("enumeration.csv");
  REQUIRE(table.size() == 54);
  for (const auto& row : table) {
    if (row["L"] == 5 && row["T"] != 1.5 && row["T"] != 2.269185) continue;  // Each takes a third of a second.
    CAPTURE(row["L"], row["T"], row.text("split"));
    const Enumeration found = enumerate(static_cast<int>(row["L"]), row["T"], splits.at(row.text("split")));
    CHECK_THAT(found.mi_bits, WithinAbs(row["mi_bits"], 1e-9));
    CHECK_THAT(found.thermodynamics.ln_z, WithinAbs(row["ln_z"], 1e-9));
    CHECK_THAT(found.thermodynamics.energy, WithinAbs(row["energy_per_site"], 1e-9));
    CHECK_THAT(found.thermodynamics.specific_heat, WithinAbs(row["specific_heat"], 1e-9));
    CHECK_THAT(found.abs_m, WithinAbs(row["abs_m"], 1e-9));
    CHECK_THAT(found.m2, WithinAbs(row["m2"], 1e-9));
    const double m_variance = row["m2"] - row["abs_m"] * row["abs_m"];
    CHECK_THAT(found.susceptibility, WithinAbs(row["L"] * row["L"] * m_variance / row["T"], 1e-8));
    CHECK_THAT(found.binder, WithinAbs(row["binder"], 1e-9));
  }
}

TEST_CASE("enumerated views share one bit when frozen, and only their cut bonds' when hot") {
  for (const Split split : {Split::diagonal, Split::rows, Split::quadrants}) {
    for (const double T : {0.0, -0.0, 0.01}) CHECK_THAT(enumerate(4, T, split).mi_bits, WithinAbs(1, 1e-14));
  }
  CHECK_THAT(enumerate(4, 1e4, Split::rows).mi_bits, WithinRel(8 * 1e-8 / (2 * std::numbers::ln2), 1e-5));
}
