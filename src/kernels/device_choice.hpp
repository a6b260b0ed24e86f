// Which device a worker computes on.
#pragma once

#include "base/device.hpp"

namespace infodim {

/// Deals the usable GPUs to a node's workers in turn. If there is none, `automatic` takes the CPU, with a warning
/// where a GPU is there but cannot be used, and `cuda` throws BadInput.
Device choose_device(DeviceChoice choice, int worker_on_node = 0);

}  // namespace infodim
