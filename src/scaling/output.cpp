#include "scaling/output.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/csv.hpp"
#include "scaling/correction.hpp"
#include "scaling/describe.hpp"

namespace infodim::scaling {
namespace {

struct ScaledPoint {
  double size;
  Point raw, placed;
  bool used;
};

std::vector<ScaledPoint> scaled_points(const Analysis& analysis) {
  std::vector<ScaledPoint> points;
  if (!analysis.collapse.fit) return points;
  const Fit& fit = *analysis.collapse.fit;
  const Curves placed = scaled(without_correction(analysis.curves, fit.master), fit.master.parameters);
  for (size_t c = 0; c < placed.size(); ++c) {
    const auto used = std::ranges::find(fit.points, placed[c].size, &Curve::size);
    for (size_t i = 0; i < placed[c].points.size(); ++i) {
      const Point& raw = analysis.curves[c].points[i];
      points.push_back(
          {placed[c].size, raw, placed[c].points[i],
           used != fit.points.end() && std::ranges::binary_search(used->points, raw.control, {}, &Point::control)});
    }
  }
  return points;
}

/// F(x) across the points used, sampled most finely where they are densest.
std::vector<std::array<double, 2>> master_curve(const Analysis& analysis) {
  std::vector<double> places;
  for (const ScaledPoint& point : scaled_points(analysis)) {
    if (point.used) places.push_back(point.placed.control);
  }
  std::ranges::sort(places);
  std::vector<std::array<double, 2>> curve;
  for (int i = 0; i <= 400 && !places.empty(); ++i) {
    const double x = quantile(places, i / 400.0);
    if (curve.empty() || x > curve.back()[0]) curve.push_back({x, analysis.collapse.fit->master(x)});
  }
  return curve;
}

Json measured_json(Measured measured) {
  return {{"value", measured.value}, {"error", measured.error}, {"text", with_error(measured)}};
}

Json window_json(Window window) { return window == Window() ? Json() : Json::array({window.low, window.high}); }

Json trend_json(const std::optional<Trend>& trend) {
  if (!trend) return nullptr;
  return {{"intercept", measured_json(trend->intercept)},
          {"slope", measured_json(trend->slope)},
          {"chi2", trend->chi2},
          {"freedom", trend->freedom}};
}

Json variation_json(const Variation& variation) {
  Json json = {{"window", window_json(variation.window)}, {"min_size", variation.min_size}};
  for (const Parameter p : all_parameters) json[parameter_names[p]] = variation.parameters[p];
  json.update({{"quality", variation.quality},
               {"points", variation.points},
               {"collapses", variation.collapses},
               {"counted", variation.counted}});
  return json;
}

}  // namespace

Json as_json(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json as_json(const Values& values) {
  Json json = Json::object();
  for (const auto& [name, value] : values) json[name] = as_json(value);
  return json;
}

Json as_json(const Fitted& fitted) {
  return {{"value", fitted.value}, {"error", fitted.error}, {"systematic", fitted.systematic}, {"fixed", fitted.fixed}};
}

Json as_json(const FinishedTask& trial) {
  Json json = {{"settings", as_json(trial.settings)}, {"results", as_json(trial.results.values)}};
  for (const auto& [name, values] : trial.results.series) json[name] = values;
  return json;
}

Json as_json(const Peaks& peaks) {
  Json sizes = Json::array();
  for (const Peak& peak : peaks.peaks) {
    sizes.push_back({{"size", peak.size},
                     {"height", measured_json(peak.height)},
                     {"position", measured_json(peak.position)},
                     {"interpolation_error", peak.interpolation_error}});
  }
  return {{"sizes", sizes},
          {"height_in_log_size", trend_json(peaks.height_in_log_size)},
          {"height_in_size", trend_json(peaks.height_in_size)},
          {"growth", peaks.growth.empty() ? Json() : Json(peaks.growth)},
          {"position", trend_json(peaks.position)},
          {"nu", peaks.nu},
          {"summary", describe_trends(peaks)}};
}

Json as_json(const std::vector<Crossing>& crossings) {
  Json json = Json::array();
  for (const Crossing& crossing : crossings) {
    json.push_back({{"sizes", Json::array({crossing.smaller, crossing.larger})},
                    {"position", measured_json(crossing.position)},
                    {"value", measured_json(crossing.value)},
                    {"interpolation_error", crossing.interpolation_error}});
  }
  return json;
}

Json as_json(const Analysis& analysis) {
  const Collapse& collapse = analysis.collapse;
  const Fit fit = collapse.fit.value_or(Fit());
  Json json = {{"formula", formula_of(collapse)},
               {"y", analysis.y},
               {"size", analysis.size},
               {"control", analysis.control},
               {"settings", as_json(analysis.settings)},
               {"label", analysis.label}};
  for (const Parameter p : all_parameters) json[parameter_names[p]] = as_json(collapse.parameters[p]);
  if (collapse.omega) {
    json["omega"] = as_json(collapse.omega->fitted);
    json["omega"].update({{"determined", collapse.omega->determined}, {"allowed", collapse.omega->allowed}});
  }
  Json sizes = Json::array(), variations = Json::array();
  for (const Curve& curve : fit.points) sizes.push_back(curve.size);
  for (const Variation& variation : collapse.variations) variations.push_back(variation_json(variation));
  const auto correlation = [&](Parameter p, Parameter q) {
    return collapse.fit ? collapse.correlation[p][q] : undefined;
  };
  json.update({
      {"inverse_nu", as_json(reciprocal(collapse.parameters[nu]))},
      {"quality", fit.quality.value},
      {"unscaled_quality", fit.unscaled.value},
      {"points", count_points(fit.points)},
      {"overlapping_points", fit.quality.overlapping},
      {"sizes", sizes},
      {"collapses", collapse.collapses()},
      {"approximate", collapse.is_approximate()},
      {"reason", collapse.collapses() ? Json() : Json(collapse.reason)},
      {"window", window_json(collapse.fitted_window())},
      {"requested_window", window_json(collapse.window)},
      {"suggested_window", collapse.suggestion ? window_json(collapse.suggestion->window) : Json()},
      {"suggested_range", collapse.suggestion ? window_json(collapse.suggestion->controls) : Json()},
      {"min_bits", analysis.min_bits},
      {"gated_tasks", analysis.gated},
      {"correlation",
       {{"tc_nu", correlation(tc, nu)},
        {"tc_exponent", correlation(tc, exponent)},
        {"nu_exponent", correlation(nu, exponent)}}},
      {"variations", variations},
      {"peaks", as_json(analysis.peaks)},
      {"crossings", as_json(analysis.crossings)},
      {"warnings", collapse.warnings},
      {"next", analysis.next.empty() ? Json() : Json(analysis.next)},
  });
  return json;
}

Json for_drawing(const Analysis& analysis) {
  Json json = as_json(analysis), points = Json::array();
  for (const Parameter p : all_parameters) {
    const Fitted& fitted = analysis.collapse.parameters[p];
    json[parameter_names[p]].update({{"text", describe(fitted)}, {"short", briefly(fitted)}});
  }
  if (analysis.collapse.omega) json["omega"]["text"] = describe(*analysis.collapse.omega);
  for (const auto& [size, raw, placed, used] : scaled_points(analysis)) {
    points.push_back({{"size", size},
                      {"used", used},
                      {"raw", Json::array({raw.control, raw.value, raw.error})},
                      {"scaled", Json::array({placed.control, placed.value, placed.error})}});
  }
  json.update({{"verdict", verdict(analysis)},
               {"advice", advice(analysis)},
               {"window_text", describe(analysis.collapse.fitted_window())},
               {"all_points", points},
               {"master", master_curve(analysis)}});
  return json;
}

std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string points_csv(std::span<const Analysis> analyses) {
  std::string text = "L,T,y,error,x,y_scaled,error_scaled,used,group\n";
  for (const Analysis& analysis : analyses) {
    for (const auto& [size, raw, placed, used] : scaled_points(analysis)) {
      text += csv_line({size, raw.control, raw.value, raw.error, placed.control, placed.value, placed.error,
                        used ? 1.0 : 0.0, analysis.label});
    }
  }
  return text;
}

std::string master_csv(std::span<const Analysis> analyses) {
  std::string text = "x,F,group\n";
  for (const Analysis& analysis : analyses) {
    for (const auto& [x, value] : master_curve(analysis)) text += csv_line({x, value, analysis.label});
  }
  return text;
}

}  // namespace infodim::scaling
