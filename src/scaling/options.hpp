// What a user may choose about an analysis: the keys of an experiment's `analysis` section, and the flags of that name.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "scaling/curves.hpp"
#include "scaling/filter.hpp"

namespace infodim::scaling {

/// The paper's information gate: below it a spectrum is noise, and its dimension means nothing.
inline constexpr double default_min_bits = 0.5;

/// Whatever is absent was not chosen, and takes the default of its input: a store or a table.
struct Options {
  std::optional<std::string> y;
  std::optional<Window> window;
  std::optional<double> min_size, min_bits;
  std::array<std::optional<double>, 4> fixed;  ///< By Parameter.
  std::array<bool, 4> freed{};
  std::optional<bool> correction;  ///< Whether a collapse fits one. To fix or free omega asks for it too.
  Filter where;
  std::vector<std::string> against;  ///< The settings whose sweeps the report draws; if empty, all.

  bool chooses(Parameter parameter) const { return fixed[parameter] || freed[parameter]; }
  double gate_bits() const { return min_bits.value_or(default_min_bits); }
};

struct OptionKey {
  std::string name;
  std::string shown;  ///< Stands for a flag's value in --help. A switch has none.
  std::string help;
  void (*set)(Options& options, const nlohmann::json& value);
};

const std::vector<OptionKey>& option_keys();

/// Applies one key of the `analysis` section. Throws BadInput with the value and the remedy; the caller adds the place.
void set_option(Options& options, const std::string& key, const nlohmann::json& value);

/// `defaults`, with every choice that `chosen` makes replacing its own.
Options overlay(Options defaults, const Options& chosen);

}  // namespace infodim::scaling
