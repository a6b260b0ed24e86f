#include "experiment/method.hpp"

#include <algorithm>

namespace infodim {

// Each is defined in the file of its name.
Method chain_rule_method();
Method exact_method();
Method neural_method();
Method none_method();

const std::vector<Method>& methods() {
  static const std::vector<Method> table = {
      neural_method(),
      chain_rule_method(),
      exact_method(),
      none_method(),
  };
  return table;
}

const Method& method_of(const Values& task) {
  return methods().at(std::ranges::find(methods(), text(task, "method"), &Method::name) - methods().begin());
}

}  // namespace infodim
