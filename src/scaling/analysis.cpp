#include "scaling/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "scaling/bracket.hpp"

namespace infodim::scaling {
namespace {

Analysis analyse(const Curves& curves, const std::string& y, const Options& options) {
  Analysis analysis{.y = y, .curves = from_size(curves, options.min_size.value_or(0))};
  try {
    analysis.collapse = collapse(curves, options);
  } catch (const BadInput& refusal) {
    analysis.collapse = {.window = options.window.value_or(Window()), .reason = refusal.what()};
    analysis.refused = true;
  }
  if (const std::optional<Fit>& fit = analysis.collapse.fit; fit && is_coarse(fit->points)) {
    analysis.collapse.warnings.emplace_back(
        "the largest size makes over 40% of its change in one step of the grid, so Tc and nu may be further off than "
        "their errors say. Add points there");
  }
  analysis.peaks = find_peaks(analysis.curves, nu_for_peaks(analysis.collapse));
  return analysis;
}

bool views_touch(const Group& group) {
  return lookup(group.settings, "gap") == 0 && !group.settings.contains("y_path");
}

}  // namespace

double nu_for_peaks(const Collapse& collapse) {
  return collapse.collapses() || collapse.parameters[nu].fixed ? collapse.parameters[nu].value : 1;
}

Analysis analyse_table(const Curves& curves, const std::string& y, const Options& options) {
  Analysis analysis = analyse(curves, y, options);
  if (analysis.collapse.collapses() && std::abs(analysis.collapse.parameters[exponent].value) < 0.03) {
    analysis.crossing_y = y;
    analysis.crossings = find_crossings(analysis.curves);
  }
  return analysis;
}

Analysis analyse_group(const Group& group, const std::string& y, Options options) {
  const bool exponent_assumed = !options.chooses(exponent);
  if (exponent_assumed) options.fixed[exponent] = 0;
  const double min_bits = options.gate_bits();
  Analysis analysis = analyse(curves_of(group.trials, y, {.min_bits = min_bits}), y, options);
  analysis.peaks.ceiling = ceiling_of(group.trials, y);
  analysis.settings = group.settings;
  analysis.label = group.label;

  const Quantity& about = group.trials.front()->about(y);
  if (about.kind == Quantity::Kind::dimension) analysis.min_bits = min_bits;
  for (const auto& [size, points] : by_point(group.trials)) {
    for (const auto& [control, seeds] : points) analysis.gated += is_gated(seeds, y, min_bits) ? seeds.size() : 0;
  }
  if (const Criticality& axes = group.trials.front()->criticality; !axes.size.empty()) {
    analysis.size = axes.size;
    analysis.control = axes.control;
  }
  Collapse& collapse = analysis.collapse;
  if (analysis.refused && analysis.gated > 0) {
    collapse.reason += fmt::format(" ({} of the {} tasks are at points below {} bit and are left out; see --min-bits)",
                                   analysis.gated, group.trials.size(), min_bits);
  }
  const bool is_universal = about.unit == "bits" && lookup(group.settings, "gap") > 0;
  if (exponent_assumed && !analysis.refused && about.kind == Quantity::Kind::amount && !is_universal) {
    collapse.warnings.push_back(
        fmt::format("the exponent was held at 0; if {} changes with L at Tc, add --free exponent", y));
  }
  if ((about.kind == Quantity::Kind::dimension || about.unit == "bits") && !analysis.refused && views_touch(group)) {
    collapse.warnings.emplace_back(
        "the views touch, so what they share grows with their boundary, and Tc and nu drift with the sizes. For a "
        "true collapse, set split: rows, gap: 0.125, reduce: boundary and symmetries: true, with sizes that 8 divides");
  }
  warn_of_training(group.trials, collapse.warnings);
  warn_of_revisions(group.trials, collapse.warnings);
  analysis.crossing_y = "binder";
  analysis.crossings = find_crossings(curves_of(group.trials, "binder", options));
  return analysis;
}

}  // namespace infodim::scaling
