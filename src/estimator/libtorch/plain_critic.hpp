// The critic as the method defines it, in eager LibTorch with autograd.
#pragma once

#include "estimator/libtorch_module.hpp"

namespace infodim {

std::unique_ptr<Critic> make_plain_critic(const Dataset& data, const Architecture& architecture,
                                          const Training& training, const Weights& initial, const Device& device,
                                          Precision precision);

}  // namespace infodim
