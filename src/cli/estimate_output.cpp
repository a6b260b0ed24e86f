#include "cli/estimate_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

namespace infodim::cli {

using scaling::Json;
using verdict::Kind;

Json estimate_json(const verdict::Study& study, const verdict::Judgement& found, const verdict::Baselines& baselines) {
  const auto trials = [&](Kind kind, const verdict::Spread& spread) {
    return Json{{"train_rows", study.train_rows(kind)},
                {"mi_test_bits", spread.mean},
                {"deviation", spread.deviation},
                {"trials", spread.values}};
  };
  const auto& [x, y] = baselines.intrinsic;
  const auto& cca = baselines.cca;
  return {{"verdict", found.verdict},
          {"advice", found.advice},
          {"mi_bits", found.mi_bits.mean},
          {"mi_test_bits", found.mi_test_bits.mean},
          {"mi_error_bits", found.error_bits},
          {"ceiling_bits", found.ceiling_bits},
          {"p_value", found.p_value},
          {"d_eff", found.d_eff.mean},
          {"d_eff_deviation", found.d_eff.deviation},
          {"d_eig", found.d_eig.mean},
          {"d_entropy", found.d_entropy.mean},
          {"spectrum", found.spectrum},
          {"null", trials(Kind::null, found.null_bits)},
          {"trend", Json::array({trials(Kind::quarter, found.quarter_bits), trials(Kind::half, found.half_bits),
                                 trials(Kind::real, found.mi_test_bits)})},
          {"cca",
           cca ? Json{{"correlations", cca->correlations}, {"mi_bits", cca->saturated ? NAN : cca->mi_bits}} : Json()},
          {"levina_bickel", {{"x", x.levina_bickel}, {"y", y.levina_bickel}}},
          {"two_nn", {{"x", x.two_nn}, {"y", y.two_nn}}},
          {"method", study.choices.chain_rule ? "chain_rule" : "neural"},
          {"samples", study.pairs.size()},
          {"features", {study.pairs.x.width(), study.pairs.y.width()}},
          {"held_out_rows", study.held_out},
          {"gap_rows", study.gap_rows},
          {"copies", study.copies},
          {"incomplete", study.pairs.incomplete},
          {"notes", study.notes}};
}

std::string estimate_text(const verdict::Study& study, const verdict::Judgement& found,
                          const verdict::Baselines& baselines) {
  std::string text = fmt::format("Verdict: {}\n{}\n\n", found.verdict, found.advice);
  const auto line = [&](const char* name, const std::string& value) {
    text += fmt::format("  {:<15}{}\n", name, value);
  };
  const auto shown = [](double value) { return std::isnan(value) ? "none" : fmt::format("{:.2f}", value); };
  line("samples", fmt::format("{} pairs, of {} and {} features", study.pairs.size(), study.pairs.x.width(),
                              study.pairs.y.width()));
  if (!study.trials.empty()) {
    line("mi_test_bits", fmt::format("{:.3f} ± {:.3f} on held-out rows; the ceiling is {}", found.mi_test_bits.mean,
                                     found.error_bits, shown(found.ceiling_bits)));
    line("mi_bits", fmt::format("{:.3f} {}", found.mi_bits.mean,
                                study.choices.chain_rule ? "midway between held-out and training rows"
                                                         : "on the training rows, which read high"));
    line("null", fmt::format("{:.3f}, scattering by {:.3f}; p = {:.2g}", found.null_bits.mean,
                             found.null_bits.deviation, found.p_value));
    line("fewer samples",
         fmt::format("{:.3f} with half, {:.3f} with a quarter", found.half_bits.mean, found.quarter_bits.mean));
  }
  const auto first = [](const std::vector<double>& values) {
    return fmt::format("{:.3f}{}", fmt::join(std::span(values).first(std::min<size_t>(values.size(), 8)), " "),
                       values.size() > 8 ? " ..." : "");
  };
  line("d_eff", found.spectrum.empty() ? "none"
                                       : fmt::format("{:.2f}, scattering by {:.2f}; d_eig is {:.2f}", found.d_eff.mean,
                                                     found.d_eff.deviation, found.d_eig.mean));
  if (!found.spectrum.empty()) line("spectrum", first(found.spectrum));
  text += "\nFor comparison, from all rows and with no null:\n";
  line("CCA", baselines.cca ? "correlations " + first(baselines.cca->correlations) : "none: too many features");
  const auto& [x, y] = baselines.intrinsic;
  line("Levina-Bickel", fmt::format("X alone has {} dimensions, Y {}", shown(x.levina_bickel), shown(y.levina_bickel)));
  line("Two-NN", fmt::format("X alone has {} dimensions, Y {}", shown(x.two_nn), shown(y.two_nn)));
  if (!study.notes.empty()) text += fmt::format("\n{}\n", fmt::join(study.notes, "\n"));
  return text;
}

}  // namespace infodim::cli
