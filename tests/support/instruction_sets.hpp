// Repeats a check on every instruction set that is both compiled in and present on this machine.
#pragma once

#include <hwy/targets.h>

#include <catch2/catch_test_macros.hpp>

namespace infodim::testing {

void on_every_instruction_set(const auto& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace infodim::testing
