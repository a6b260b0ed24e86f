// The one place that chooses among cpu/, cuda/ and torch/.
#pragma once

#include "estimators/neural/host_critics.hpp"

namespace infodim {

enum class Backend { cpu, cuda, torch };

/// The fastest on this device that covers the settings. LibTorch covers all.
Backend backend_for(const Architecture& architecture, const Training& training, const Device& device);

/// For settings whose back end is not cuda/.
MakeTeam host_team(const Device& device);

/// One critic on the CPU. Its data must outlive it.
std::unique_ptr<Critic> make_critic(const TeamMember& member, const Architecture& architecture,
                                    const Training& training);

}  // namespace infodim
