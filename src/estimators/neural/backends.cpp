#include "estimators/neural/backends.hpp"

#include "estimators/neural/cpu/tuned_critic.hpp"
#include "estimators/neural/libtorch_module.hpp"

namespace infodim {

Backend backend_for(const Architecture& architecture, const Training& training, const Device& device) {
  using enum CriticKind;
  const CriticKind critic = architecture.critic;
  if (architecture.plain || architecture.head_depth > 1) return Backend::torch;
  if (!device.gpu)
    return critic == hybrid || critic == separable || critic == augmented ? Backend::cpu : Backend::torch;
  const bool has_kernels = critic == hybrid && !architecture.siamese && !architecture.layer_norm &&
                           training.objective == Objective::symmetric_infonce && training.stop_fraction == 1;
  return has_kernels ? Backend::cuda : Backend::torch;
}

MakeTeam host_team(const Device& device) {
  return [device](std::span<const TeamMember> members, const Architecture& architecture, const Training& training) {
    if (backend_for(architecture, training, device) != Backend::cpu) {
      return libtorch().make_plain_team(members, architecture, training, device, Precision::float32);
    }
    Team team;
    for (const auto& [data, initial] : members)
      team.push_back(make_tuned_critic(*data, architecture, training, initial));
    return team;
  };
}

std::unique_ptr<Critic> make_critic(const TeamMember& member, const Architecture& architecture,
                                    const Training& training) {
  return std::move(host_team({})({&member, 1}, architecture, training).front());
}

}  // namespace infodim
