// Trains the variational bottleneck.
#pragma once

#include "estimators/neural/libtorch_module.hpp"

namespace infodim {

/// Y holds the label. `initial` is the encoder's three layers and then the decoder's. `order_of` gives an epoch's rows.
VariationalBounds train_variational(const Dataset& data, const Variational& settings, const Weights& initial,
                                    const Device& device, const std::function<std::vector<int>(int epoch)>& order_of);

}  // namespace infodim
