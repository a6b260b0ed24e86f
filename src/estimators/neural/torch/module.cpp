// The module's one exported symbol.
#include "estimators/chain_rule/torch/classifiers.hpp"
#include "estimators/neural/libtorch_module.hpp"
#include "estimators/neural/torch/plain_critic.hpp"
#include "estimators/neural/torch/variational.hpp"

extern "C" const infodim::LibTorchModule infodim_libtorch_module = {
    .make_plain_team = infodim::make_plain_team,
    .chain_rule_gains = infodim::chain_rule_gains,
    .train_variational = infodim::train_variational,
};
