#include "scaling/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cmath>

#include "scaling/correction.hpp"

namespace infodim::scaling {
namespace {

int decimals_for(double error) { return std::clamp(1 - static_cast<int>(std::floor(std::log10(error))), 0, 40); }

void add_line(std::string& text, std::string_view name, const std::string& content) {
  text += fmt::format("  {:<12} {}\n", name, content);
}

void add_fit(std::string& text, const Analysis& analysis) {
  const Collapse& collapse = analysis.collapse;
  const Fit& fit = *collapse.fit;
  if (!collapse.collapses()) text += "  The best attempt, which is no result:\n";
  add_line(text, "Tc", describe(collapse.parameters[tc]));
  add_line(text, "nu", describe(collapse.parameters[nu]));
  if (const Fitted& fitted = collapse.parameters[nu]; !fitted.fixed)
    add_line(text, "1/nu", describe(reciprocal(fitted)));
  add_line(text, "exponent", describe(collapse.parameters[exponent]));
  if (collapse.omega) add_line(text, "omega", describe(*collapse.omega));
  add_line(text, "quality",
           fit.quality.overlapping == 0 ? "undefined" : fmt::format("{:.3g} (about 1 if perfect)", fit.quality.value));

  std::vector<double> sizes;
  for (const Curve& curve : fit.points) sizes.push_back(curve.size);
  add_line(text, "points",
           fmt::format("{} of {}, at L = {}; {} overlap another size", count_points(fit.points),
                       count_points(analysis.curves), fmt::join(sizes, ", "), fit.quality.overlapping));
  std::vector<std::string> pairs;
  for (const auto& [p, q] : {std::pair{tc, nu}, {tc, exponent}, {nu, exponent}}) {
    if (std::isnan(collapse.correlation[p][q])) continue;
    pairs.push_back(
        fmt::format("{} with {} {:+.2f}", parameter_names[p], parameter_names[q], collapse.correlation[p][q]));
  }
  if (!pairs.empty()) add_line(text, "correlation", fmt::format("{}", fmt::join(pairs, ", ")));
}

std::string located(Measured value, Measured position, double interpolation_error) {
  return with_error(value) + " at " + with_error(position) +
         (interpolation_error > 0.9 * position.error ? ", limited by the grid" : "");
}

void add_peaks(std::string& text, const Analysis& analysis) {
  if (!analysis.peaks.peaks.empty()) text += fmt::format("Peaks of {}\n", analysis.y);
  for (const Peak& peak : analysis.peaks.peaks) {
    add_line(text, fmt::format("L = {}", peak.size), located(peak.height, peak.position, peak.interpolation_error));
  }
  for (const std::string& sentence : describe_trends(analysis.peaks)) text += "  " + sentence + "\n";
  if (!analysis.crossings.empty()) text += fmt::format("Crossings of {}\n", analysis.crossing_y);
  for (const Crossing& crossing : analysis.crossings) {
    add_line(text, fmt::format("L = {}, {}", crossing.smaller, crossing.larger),
             located(crossing.value, crossing.position, crossing.interpolation_error));
  }
}

}  // namespace

std::string with_error(Measured measured) {
  if (!(measured.error > 0) || std::isinf(measured.error)) return fmt::format("{:.6g}", measured.value);
  return fmt::format("{1:.{0}f} ± {2:.{0}f}", decimals_for(measured.error), measured.value, measured.error);
}

std::string describe(const Fitted& fitted) {
  if (fitted.fixed) return fmt::format("{} (fixed)", fitted.value);
  std::string statistical = with_error({fitted.value, fitted.error}) + " (stat.)";
  if (!(fitted.systematic > 0) || !(fitted.error > 0)) return statistical;
  return fmt::format("{} ± {:.{}f} (syst.)", statistical, fitted.systematic, decimals_for(fitted.error));
}

std::string briefly(const Fitted& fitted) {
  return boost::erase_all_copy(boost::erase_all_copy(describe(fitted), " (stat.)"), " (syst.)");
}

std::string describe(Window window) {
  return window == Window() ? "all points" : fmt::format("x from {:.3g} to {:.3g}", window.low, window.high);
}

const char* formula_of(const Collapse& collapse) { return collapse.omega ? corrected_formula : formula; }

std::string describe(const Omega& omega) {
  if (omega.determined) return describe(omega.fitted);
  return fmt::format("undetermined, from {:.2g} to {:.2g}", omega.allowed[0], omega.allowed[1]);
}

std::string verdict(const Analysis& analysis) {
  const Collapse& collapse = analysis.collapse;
  if (analysis.refused) return fmt::format("No fit is possible: {}.", collapse.reason);
  if (!collapse.collapses()) return fmt::format("The data do not collapse: {}.", collapse.reason);
  if (!collapse.is_approximate()) return "The data collapse.";
  if (const double value = collapse.fit->quality.value; value > worst_quality) {
    return fmt::format(
        "The data collapse onto a spline, but the grid is too coarse for such precise points to check that: the "
        "quality "
        "is {:.3g}, so statistical errors are widened {:.1f} times.",
        value, std::sqrt(value));
  }
  return fmt::format(
      "The data collapse approximately: the quality is {:.3g}, so statistical errors are widened {:.1f} times.",
      collapse.fit->quality.value, std::sqrt(collapse.fit->quality.value));
}

std::string advice(const Analysis& analysis) {
  if (!analysis.collapse.suggestion) return "";
  const Variation& better = *analysis.collapse.suggestion;
  const std::string what =
      better.controls == Window()
          ? fmt::format("Try --window={},{}", better.window.low, better.window.high)
          : fmt::format("The sweep reaches too far from Tc. Try --where '{0}>={1}' --where '{0}<={2}'",
                        analysis.control, better.controls.low, better.controls.high);
  return fmt::format("{}, which keeps {} points and gives a quality of {:.3g}.", what, better.points, better.quality);
}

std::vector<std::string> describe_trends(const Peaks& peaks) {
  std::vector<std::string> sentences;
  if (!peaks.growth.empty()) {
    const Trend &logarithmic = *peaks.height_in_log_size, &linear = *peaks.height_in_size;
    sentences.push_back(fmt::format(
        "{}: chi-squared is {:.3g} against ln L (slope {}) and {:.3g} against L (slope {}), for {} peaks.",
        peaks.growth == "undecided" ? "The heights do not tell log L from L"
                                    : "The height is better fitted by " + peaks.growth,
        logarithmic.chi2, with_error(logarithmic.slope), linear.chi2, with_error(linear.slope), peaks.peaks.size()));
  }
  const auto is_high = [&](const Peak& peak) { return peak.height.value > peaks.ceiling - 2; };
  if (const auto high = std::ranges::count_if(peaks.peaks, is_high); high > 0) {
    sentences.push_back(fmt::format(
        "{} of the {} peaks lie within 2 bits of the estimator's ceiling, {:.3g}, which bends their growth. "
        "More rows and a larger eval_batch raise it.",
        high, peaks.peaks.size(), peaks.ceiling));
  }
  if (peaks.position) {
    sentences.push_back(fmt::format("Against L^(-1/nu) with nu = {:.3g}, the position extrapolates to {}.", peaks.nu,
                                    with_error(peaks.position->intercept)));
  }
  return sentences;
}

std::string describe(const Analysis& analysis) {
  const Collapse& collapse = analysis.collapse;
  std::string text =
      fmt::format("Collapse of {}{}: {}\n  {}\n", analysis.y, analysis.label.empty() ? "" : " where " + analysis.label,
                  formula_of(collapse), verdict(analysis));
  if (analysis.size != "L" || analysis.control != "T")
    text += fmt::format("  Here L is {}, and T is {}.\n", analysis.size, analysis.control);
  if (collapse.fit) add_fit(text, analysis);
  if (!analysis.refused) add_line(text, "window", describe(collapse.fitted_window()));
  if (analysis.gated > 0 && !analysis.refused) {
    add_line(
        text, "gate",
        fmt::format("{} tasks are left out, at points that average below {} bit", analysis.gated, analysis.min_bits));
  }
  if (collapse.suggestion) text += "  " + advice(analysis) + "\n";
  for (const std::string& warning : collapse.warnings) text += "  Warning: " + warning + ".\n";
  add_peaks(text, analysis);
  if (!analysis.next.empty()) text += analysis.next + "\n";
  return text;
}

}  // namespace infodim::scaling
