// The module's one exported symbol.
#include "estimator/libtorch/chain_rule.hpp"
#include "estimator/libtorch/plain_critic.hpp"
#include "estimator/libtorch/variational.hpp"
#include "estimator/libtorch_module.hpp"

extern "C" const infodim::LibTorchModule infodim_libtorch_module = {
    .make_plain_team = infodim::make_plain_team,
    .chain_rule_gains = infodim::chain_rule_gains,
    .train_variational = infodim::train_variational,
};
