#include "experiment/method.hpp"

#include <algorithm>

namespace infodim {

// Each is defined in the file of its name.
Method bottleneck_method();
Method cca_method();
Method chain_rule_method();
Method circle_bound_method();
Method exact_method();
Method levina_bickel_method();  // In neighbour_methods.cpp,
Method two_nn_method();         // as is this.
Method neural_method();
Method none_method();
Method variational_method();

const std::vector<Method>& methods() {
  static const std::vector<Method> table = {
      neural_method(), chain_rule_method(),   exact_method(),      cca_method(),         levina_bickel_method(),
      two_nn_method(), circle_bound_method(), bottleneck_method(), variational_method(), none_method(),
  };
  return table;
}

const Method& method_of(const Values& task) {
  return methods().at(std::ranges::find(methods(), text(task, "method"), &Method::name) - methods().begin());
}

}  // namespace infodim
