#include "estimators/neural/make_critic.hpp"

#include "estimators/neural/cpu/tuned_critic.hpp"
#include "estimators/neural/libtorch_module.hpp"

namespace infodim {

std::unique_ptr<Critic> make_critic(const Dataset& data, const Architecture& architecture, const Training& training) {
  if (!has_tuned_path(architecture)) return std::move(make_team(std::array{&data}, architecture, training, {}).front());
  return make_tuned_critic(data, architecture, training,
                           initial_weights(architecture, data.x.width, data.y.width, data.origin));
}

Team make_team(std::span<const Dataset* const> data, const Architecture& architecture, const Training& training,
               const Device& device) {
  std::vector<Recruit> recruits;
  for (const Dataset* own : data)
    recruits.push_back({own, initial_weights(architecture, own->x.width, own->y.width, own->origin)});
  return libtorch().make_plain_team(recruits, architecture, training, device, Precision::float32);
}

}  // namespace infodim
