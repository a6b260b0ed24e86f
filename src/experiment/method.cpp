#include "experiment/method.hpp"

#include <algorithm>

#include "base/table_entry.hpp"

namespace infodim {

const std::vector<Method>& methods() {
  static const std::vector<Method> table = {
      INFODIM_DEFINED_IN_ITS_FILE(Method, neural_method),        INFODIM_DEFINED_IN_ITS_FILE(Method, chain_rule_method),
      INFODIM_DEFINED_IN_ITS_FILE(Method, exact_method),         INFODIM_DEFINED_IN_ITS_FILE(Method, cca_method),
      INFODIM_DEFINED_IN_ITS_FILE(Method, levina_bickel_method), INFODIM_DEFINED_IN_ITS_FILE(Method, two_nn_method),
      INFODIM_DEFINED_IN_ITS_FILE(Method, circle_bound_method),  INFODIM_DEFINED_IN_ITS_FILE(Method, bottleneck_method),
      INFODIM_DEFINED_IN_ITS_FILE(Method, variational_method),   INFODIM_DEFINED_IN_ITS_FILE(Method, modes_method),
      INFODIM_DEFINED_IN_ITS_FILE(Method, none_method),          INFODIM_DEFINED_IN_ITS_FILE(Method, verdict_method),
  };
  return table;
}

const Method& method_of(const Values& task) {
  return methods().at(std::ranges::find(methods(), text(task, "method"), &Method::name) - methods().begin());
}

}  // namespace infodim
