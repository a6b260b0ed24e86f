// What a user may choose about an analysis: the keys of an experiment's `analysis` section, which the flags mirror.
#pragma once

#include <array>
#include <limits>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/value.hpp"
#include "scaling/filter.hpp"

namespace infodim::scaling {

/// The parameters of y = L^exponent F(x), x = L^(1/nu) (T/tc - 1), in the order in which arrays hold them.
enum Parameter { tc, nu, exponent };
inline constexpr std::array all_parameters = {tc, nu, exponent};
inline constexpr std::array parameter_names = {"tc", "nu", "exponent"};

/// A range of x, both ends included.
struct Window {
  double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();

  bool holds(double x) const { return low <= x && x <= high; }
  bool operator==(const Window&) const = default;
};

/// Whatever is absent was not chosen, and takes the default of its input: a store or a table.
struct Options {
  std::optional<std::string> y;
  std::optional<Window> window;
  std::optional<double> min_size;
  std::optional<double> min_bits;
  std::array<std::optional<double>, 3> fixed;
  std::array<bool, 3> freed{};
  std::optional<bool> correction;  ///< Whether a collapse fits a correction to scaling.
  std::optional<double> omega;     ///< That correction's exponent, if it is fixed. Fixing it asks for one.
  bool omega_freed = false;
  Filter where;
  std::vector<std::string> against;  ///< The settings whose sweeps the report draws; if empty, all.
};

/// Applies one key of the `analysis` section. Throws BadInput with the value and the remedy; the caller adds the place.
void set_option(Options& options, const std::string& key, const nlohmann::json& value);

/// `defaults`, with every choice that `chosen` makes replacing its own.
Options overlay(Options defaults, const Options& chosen);

}  // namespace infodim::scaling
