#include "scaling/refine/refine.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace infodim::scaling {
namespace {

/// On a coarse grid a fit can succeed by making nu large, which draws far points into the window.
bool is_resolved(const Collapse& collapse, const Curves& curves, const Location& bracket) {
  if (!collapse.collapses() || collapse.fit->window != collapse.window) return false;
  const Curves& used = collapse.fit->points;
  const double critical = collapse.parameters[tc].value;
  const double slack = (bracket.high - bracket.low) / 4 + 3 * collapse.parameters[tc].error;
  const std::vector<Point>& largest = used.back().points;
  return used.back().size == curves.back().size && largest.size() >= 3 && largest.front().control < critical &&
         largest.back().control > critical && critical > bracket.low - slack && critical < bracket.high + slack;
}

Limits limits_of(const Group& group, const std::string& y) {
  const FinishedTask& first = *group.trials[0];
  Limits limits{.seeds_help = !reads_one_file(first)};
  std::vector<double> counts;
  for (const auto& [size, points] : by_point(group.trials)) {
    limits.sizes.push_back(size);
    for (const auto& [control, seeds] : points) counts.push_back(static_cast<double>(seeds.size()));
  }
  std::ranges::sort(counts);
  limits.seeds = std::max(static_cast<int>(quantile(counts, 0.25)), first.about(y).error.empty() ? 2 : 1);
  // A path such as run_{T:.2f}.npy cannot name finer steps.
  const std::string path = to_text(first.cell("path").value_or("")), format = "{" + first.criticality.control + ":";
  if (const size_t start = path.find(format); start != std::string::npos) {
    const size_t end = path.find('}', start), point = path.find('.', start);
    if (point < end && path[end - 1] == 'f')
      limits.finest_step = std::pow(10, -parse_number(path.substr(point + 1, end - point - 2)).value_or(12));
  }
  return limits;
}

}  // namespace

std::string default_result(const FinishedTasks& trials) {
  return has_result(trials, "delta_1") ? "delta_1" : has_result(trials, "d_eff") ? "d_eff" : "binder";
}

Options refining(Options options, const Quantity& y) {
  // A cumulant or a gap is steep at Tc, and a narrow window keeps corrections to scaling small. Others change beside
  // it.
  const double reach = y.kind == Quantity::Kind::invariant ? 0.7 : 2;
  if (options.window.value_or(Window()) == Window()) options.window = {-reach, reach};
  if (y.kind == Quantity::Kind::amount && !options.fixed[exponent]) options.freed[exponent] = true;
  return options;
}

Refinement refine(const Group& group, const Options& options, std::vector<double> sizes, std::optional<size_t> tasks) {
  const std::string y = options.y.value_or("");
  Refinement result{group, analyse_group(group, y, options)};
  const Curves& curves = result.analysis.curves;
  if (curves.empty()) {
    throw BadInput(fmt::format("no point has {}{}; choose another --y, or look where the lattice is more ordered", y,
                               result.analysis.gated > 0 ? " and passes --min-bits" : ""));
  }
  const Collapse& collapse = result.analysis.collapse;
  const bool cross = group.trials[0]->about(y).kind != Quantity::Kind::amount;
  const Curves cumulants = from_size(curves_of(group.trials, "binder", 0), curves.front().size);
  result.bracket = cross || cumulants.empty() ? locate(curves, cross) : locate(cumulants, true);
  result.fitted = is_resolved(collapse, curves, result.bracket);

  Limits limits = limits_of(group, y);
  limits.tasks = tasks;
  std::ranges::sort(sizes);
  std::erase_if(limits.sizes, [&](double size) { return size < options.min_size.value_or(0); });
  if (!sizes.empty()) limits.sizes.assign(sizes.begin(), std::unique(sizes.begin(), sizes.end()));
  if (limits.sizes.size() < 2 && curves.size() < 2)
    result.warnings.emplace_back("one size cannot give Tc; add others with --sizes");

  if (!result.fitted) {
    // A fit that strays from its window still tells how fast the windows shrink.
    result.design = scan(curves, result.bracket, collapse.window, std::clamp(nu_for_peaks(collapse), 0.3, 1.5), limits);
    return result;
  }
  const Fitted& critical = collapse.parameters[tc];
  // Corrections to scaling that all the sizes share show in no error. A tenth of x at the largest allows for them.
  const double unit = std::abs(critical.value) * std::pow(curves.back().size, -1 / collapse.parameters[nu].value);
  const double reach = 3 * std::hypot(critical.error, std::fmax(critical.systematic, 0)) + unit / 10;
  result.bracket = {critical.value - reach, critical.value + reach};
  result.design = sharpen(curves, collapse, limits);
  if (critical.systematic > 2 * critical.error && limits.sizes.back() <= curves.back().size) {
    result.warnings.push_back(fmt::format(
        "the systematic error is the larger one, and more seeds do little for it; add a size, with --sizes {},{}",
        fmt::join(limits.sizes, ","), 2 * limits.sizes.back()));
  }
  return result;
}

}  // namespace infodim::scaling
