#include "base/value.hpp"

#include <fmt/format.h>

#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace infodim {
namespace {

const Value& lookup(const Values& values, std::string_view name) {
  const auto found = values.find(name);
  if (found == values.end()) throw std::out_of_range(fmt::format("there is no value named '{}'", name));
  return found->second;
}

}  // namespace

std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return fmt::format("{}", std::get<double>(value) + 0.0);  // Adding zero turns -0 into 0.
}

std::string to_text(const Values& values) {
  std::string joined;
  for (const auto& [name, value] : values) joined += (joined.empty() ? "" : " ") + name + "=" + to_text(value);
  return joined;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value + 0.0;
}

std::string valid_utf8(std::string_view text) {
  std::string valid = boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
  std::erase(valid, '\0');
  return valid;
}

double number(const Values& values, std::string_view name) { return std::get<double>(lookup(values, name)); }

const std::string& text(const Values& values, std::string_view name) {
  return std::get<std::string>(lookup(values, name));
}

}  // namespace infodim
