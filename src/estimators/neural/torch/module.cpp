// The module's one exported symbol.
#include <ATen/DeviceAccelerator.h>

#include "estimators/neural/libtorch_module.hpp"
#include "estimators/neural/torch/tensors.hpp"

namespace {

template <auto function, class... Arguments>
auto guarded(Arguments... arguments) {
  return infodim::reporting_lack_of_memory([&] { return function(arguments...); });
}

void release_cache() {
  if (at::hasCUDA()) at::accelerator::emptyCache();
}

}  // namespace

extern "C" const infodim::LibTorchModule infodim_libtorch_module = {
    .make_plain_team = guarded<infodim::make_plain_team>,
    .chain_rule_gains = guarded<infodim::chain_rule_gains>,
    .train_variational = guarded<infodim::train_variational>,
    .release_cache = release_cache,
};
