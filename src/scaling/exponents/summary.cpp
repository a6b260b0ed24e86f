#include "scaling/exponents/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "scaling/describe.hpp"

namespace infodim::scaling {
namespace {

constexpr double portrayed_size = 32;

bool is_doubtful(const Exponents& result, size_t mode) {
  return result.first_doubtful > 0 && mode >= result.first_doubtful;
}

/// The task whose modes are shown: of a size that a figure can resolve, and nearest the critical point.
const FinishedTask& example_of(const Exponents& result) {
  return **std::ranges::min_element(result.group.trials, {}, [&](const FinishedTask* trial) {
    return std::tuple(!trial->results.values.contains("delta_1"), std::abs(std::log(trial->size() / portrayed_size)),
                      std::fmax(std::abs(trial->control() - result.fit.tc.value), 0), lookup(trial->settings, "seed"));
  });
}

std::vector<double> series_of(const FinishedTask& trial, const char* name) {
  const auto found = trial.results.series.find(name);
  return found == trial.results.series.end() ? std::vector<double>() : found->second;
}

/// In two dimensions, the thermal mode's. It is measured apart from the spectrum, and so checks it.
Fitted thermal_dimension(const Exponents& result) {
  const Fitted& inverse = result.fit.inverse_nu;
  return result.on_rows && !inverse.fixed ? Fitted{2 - inverse.value, inverse.error, inverse.systematic} : Fitted();
}

Json points_json(std::span<const Point> points, const char* control) {
  Json json = Json::array();
  for (const Point& point : points)
    json.push_back({{control, point.control}, {"value", point.value}, {"error", point.error}});
  return json;
}

}  // namespace

std::string describe(const Exponents& result) {
  const GapFit& fit = result.fit;
  std::string text = fmt::format("Exponents{}\n", result.group.label.empty() ? "" : " where " + result.group.label);
  const auto add = [&](std::string_view name, const Fitted& fitted, std::string_view remark = "") {
    if (!std::isnan(fitted.value)) text += fmt::format("  {:<12} {}{}\n", name, describe(fitted), remark);
  };
  if (result.found()) {
    add("Tc", fit.tc);
    add("nu", reciprocal(fit.inverse_nu));
    add("eta", result.eta, ", which is 2 delta_1");
    if (fit.points > 0) {
      text += fmt::format("  {:<12} {:.3g} (about 1 if perfect), for {} of {} points, at L = {}\n", "quality",
                          fit.quality, fit.points, count_points(result.gaps), fmt::join(fit.sizes, ", "));
    }
    text +=
        result.spectrum[0].by_size.size() > 1 ? "Spectrum at Tc, extrapolated in L\n" : "Spectrum at Tc, of one size\n";
  } else {
    text += fmt::format("  No result: {}.\n", result.reason);
  }
  for (size_t mode = 1; const Level& level : result.spectrum) {
    add(fmt::format("delta_{}", mode), level.limit, is_doubtful(result, mode) ? ", in doubt" : "");
    ++mode;
  }
  add("2 - 1/nu", thermal_dimension(result), ", which should be among them");
  if (!result.crossings.empty()) text += "Crossings of delta_1\n";
  for (const Crossing& crossing : result.crossings) {
    text += fmt::format("  {:<12} {} at {}\n", fmt::format("L = {}, {}", crossing.smaller, crossing.larger),
                        with_error(crossing.value), with_error(crossing.position));
  }
  for (const std::string& warning : result.warnings) text += "Warning: " + warning + ".\n";
  return text;
}

Json as_json(const Exponents& result) {
  Json spectrum = Json::array();
  for (const Level& level : result.spectrum) {
    Json own = as_json(level.limit);
    own.update(
        {{"doubtful", is_doubtful(result, spectrum.size() + 1)}, {"by_size", points_json(level.by_size, "size")}});
    spectrum.push_back(own);
  }
  return {{"settings", as_json(result.group.settings)},
          {"label", result.group.label},
          {"found", result.found()},
          {"reason", result.found() ? Json() : Json(result.reason)},
          {"look", result.look.empty() ? Json() : Json(result.look)},
          {"tc", as_json(result.fit.tc)},
          {"nu", as_json(reciprocal(result.fit.inverse_nu))},
          {"eta", as_json(result.eta)},
          {"spectrum", spectrum},
          {"quality", result.fit.quality},
          {"points", result.fit.points},
          {"sizes", result.fit.sizes},
          {"crossings", as_json(result.crossings)},
          {"warnings", result.warnings}};
}

Json for_drawing(const Exponents& result) {
  Json json = as_json(result), curves = Json::array();
  json["tc"]["text"] = describe(result.fit.tc);
  json["nu"]["text"] = describe(reciprocal(result.fit.inverse_nu));
  json["eta"]["text"] = describe(result.eta);
  for (size_t k = 0; k < result.spectrum.size(); ++k) {
    json["spectrum"][k].update({{"text", describe(result.spectrum[k].limit)}, {"slope", result.spectrum[k].slope}});
  }
  for (const Curve& curve : result.gaps)
    curves.push_back({{"size", curve.size}, {"points", points_json(curve.points, "control")}});
  const FinishedTask& example = example_of(result);
  const Json modes = {{"size", example.size()},
                      {"control", example.control()},
                      {"values", series_of(example, "mode_values")},
                      {"slices", series_of(example, "mode_slices")},
                      {"momenta", series_of(example, "mode_momenta")},
                      {"results", as_json(example.results.values)}};
  json.update({{"curves", curves},
               {"omega", result.omega},
               {"on_rows", result.on_rows},
               {"known_tc", example.criticality.critical_control.value_or(undefined)},
               {"known_nu", example.criticality.nu.value_or(undefined)},
               {"modes", modes}});
  return json;
}

}  // namespace infodim::scaling
