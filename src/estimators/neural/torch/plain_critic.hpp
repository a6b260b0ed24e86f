// The critic as the method defines it, in eager LibTorch with autograd. A team is one batched model.
#pragma once

#include "estimators/neural/libtorch_module.hpp"

namespace infodim {

Team make_plain_team(std::span<const TeamMember> joining, const Architecture& architecture, const Training& training,
                     const Device& device, Precision precision);

}  // namespace infodim
