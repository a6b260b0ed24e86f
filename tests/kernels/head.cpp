#include "kernels/cpu/head.hpp"

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "support/instruction_sets.hpp"

using namespace infodim;
using namespace infodim::kernels::cpu;

TEST_CASE("scores of 1000 on the diagonal give ln 2, without overflow") {
  testing::on_every_instruction_set([] {
    Matrix a(2, 2), w(1, 2);
    a.read_from(std::array<float, 4>{500, -500, -500, 500}.data());
    w.read_from(std::array<float, 2>{1 / 0.99F, 1 / 0.99F}.data());
    HeadWorkspace work(2, 2, 2);
    CHECK(std::abs(head_information(a, a, w, 2, work) - std::log(2)) < 1e-6);
    CHECK(std::abs(*work.scores.at(1, 1) - 1000) < 1e-3);
    CHECK(std::abs(*work.scores.at(0, 1)) < 1e-3);
  });
}
