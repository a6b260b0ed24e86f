#include "base/device.hpp"

#include <catch2/catch_test_macros.hpp>

#include "base/error.hpp"

using namespace infodim;

TEST_CASE("workers take the visible GPUs in turn") {
  CHECK(assign_device(DeviceChoice::automatic, 3, 4).gpu == 3);
  CHECK(assign_device(DeviceChoice::automatic, 3, 1).gpu == 0);
  CHECK(assign_device(DeviceChoice::cuda, 5, 4).gpu == 1);
  CHECK_FALSE(assign_device(DeviceChoice::automatic, 0, 0).gpu);
  CHECK_FALSE(assign_device(DeviceChoice::cpu, 0, 4).gpu);
  CHECK_THROWS_AS(assign_device(DeviceChoice::cuda, 0, 0), BadInput);
}
