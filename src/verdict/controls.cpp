#include "verdict/controls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "data/recordings/prepare.hpp"
#include "verdict/suspects.hpp"

namespace infodim::verdict {
namespace {

// Shares of the estimate that a suspect carries.
constexpr double worth_a_note = 0.2, decisive = 0.5;

class Scrutineer {
 public:
  Scrutineer(Study& study, Judgement& found, const Trainer& trainer)
      : study_(study),
        found_(found),
        trainer_(trainer),
        bits_(found.mi_test_bits.mean),
        null_bits_(std::max(found.null_bits.mean, 0.0)) {}

  Scrutiny run() {
    const bool is_dependent = found_.verdict != "no_dependence", at_ceiling = found_.verdict == "at_ceiling";
    if (study_.is_shuffled_series && is_dependent) {
      overturn(
          "The views are time series, and shuffling them makes any two look dependent. Run again without "
          "--independent-rows.");
    }
    const bool has_labels = study_.pairs.y.recording->are_categories;
    if (is_dependent && !has_labels) check_twins();
    if (is_dependent && !at_ceiling) {
      check_samples("filler", filler_samples(study_.pairs), "hold one and the same pair, as padding does");
      if (!is_overturned_ && !has_labels)
        check_samples("outliers", outlying_samples(study_.pairs),
                      "stand out in both views at once, as a common artefact does");
    }
    if (!at_ceiling && !is_overturned_ && !study_.settings.independent_rows) check_drift(is_dependent);
    if (!at_ceiling && !is_overturned_ && study_.null_shifts()) check_null(is_dependent);
    if (is_dependent && !at_ceiling && !is_overturned_ && !study_.null_shifts()) check_mean_response();
    if (is_dependent && !at_ceiling && !is_overturned_) check_growth();
    if (!caveats_.empty() && !is_overturned_)
      found_.advice += fmt::format(" But {}; see the notes.", fmt::join(caveats_, ", and "));
    return scrutiny_;
  }

 private:
  /// Empty if too few samples are left.
  std::optional<Control> control(const char* name, Pairs pairs, int shift = 0) {
    if (pairs.size() < fewest_samples) return std::nullopt;
    Choices choices = study_.choices;
    choices.is_control = true;
    choices.control_shift = shift;
    Timeline timeline(pairs, study_.settings.independent_rows);
    const Study study({std::move(pairs), std::move(timeline)}, choices);
    const auto [bits, error] = held_out_mean(trainer_.run({&study, 1})[0]);
    return scrutiny_.controls.emplace_back(name, bits, error);
  }

  void overturn(const std::string& advice) {
    if (!std::exchange(is_overturned_, true)) found_.overturn(advice);
  }

  void report(const std::string& note, double share, const char* caveat) {
    study_.notes.push_back(note);
    share > decisive ? overturn("Do not quote this estimate yet. " + note) : void(caveats_.emplace_back(caveat));
  }

  std::string left(const Control& without) const {
    return fmt::format("{:.2f} ± {:.2f} of the {:.2f} bits", without.bits, without.error_bits, bits_);
  }

  void check_twins() {
    const Twins twins = twin_columns(study_.pairs);
    if (twins.x.empty()) return;
    Pairs pairs = study_.pairs;
    std::erase_if(pairs.x.columns, [&](int column) { return std::ranges::count(twins.x, column) > 0; });
    std::erase_if(pairs.y.columns, [&](int column) { return std::ranges::count(twins.y, column) > 0; });
    const std::optional<Control> without = control("columns", pairs);
    const bool are_copies = twins.correlation > 0.99;
    if (!without || (without->bits > (1 - worth_a_note) * bits_ && !are_copies)) return;
    // One pair of channels may well be all that two recordings share. At the ceiling the verdict has said enough.
    report(fmt::format("{} and {} correlate at {:.2f}, and carry the dependence: without them {} remain. If that is "
                       "one unit in both views, leave it out of one.",
                       study_.pairs.x.name_columns(twins.x), study_.pairs.y.name_columns(twins.y), twins.correlation,
                       left(*without)),
           are_copies && found_.verdict != "at_ceiling" ? 1 - without->bits / bits_ : 0,
           "single columns carry much of it");
  }

  void check_samples(const char* name, const OddSamples& odd, const char* what_they_do) {
    if (odd.in_both.empty()) return;
    Pairs pairs = study_.pairs;
    pairs.keep(odd.others);
    const std::optional<Control> without = control(name, std::move(pairs));
    if (without && without->bits > (1 - worth_a_note) * bits_) return;
    std::vector<int> rows(odd.in_both.size());
    std::ranges::transform(odd.in_both, rows.begin(), [&](int sample) { return study_.pairs.starts[sample] + 1; });
    std::ranges::sort(rows);
    report(
        fmt::format("{} rows ({:.2g}%: {}, ...) {}, and carry the dependence: without them {} remain. If they are no "
                    "data, write nan in them and pass --drop-incomplete.",
                    rows.size(), 100.0 * rows.size() / study_.pairs.size(), fmt::join(std::span(rows).first(3), ", "),
                    what_they_do, without ? left(*without) : "too few samples"),
        without ? 1 - without->bits / bits_ : 1, "some unusual rows carry a part of it");
  }

  /// A small shift leaves drift of any kind in place, and undoes any quicker dependence.
  void check_drift(bool is_dependent) {
    const double drift = common_drift(study_.pairs);
    const char* remedy = study_.settings.detrend
                             ? "--detrend has not removed all of it; take a steadier stretch, or record for longer"
                             : "Pass --detrend to remove it";
    // With something given, a shift would undo the dependence on that too.
    const bool can_test = is_dependent && study_.pairs.given.empty();
    if (!can_test && drift > 0.2)
      study_.notes.push_back(fmt::format("Both views drift, which can hide a dependence or mimic one. {}.", remedy));
    if (!can_test || std::log2(1 + drift) < worth_a_note * (bits_ - null_bits_)) return;
    const int shift = std::max(study_.timeline.units() / 40, study_.timeline.has_trials() ? 1 : study_.pairs.span());
    const std::optional<Control> shifted = control("small_shift", study_.pairs, shift);
    const double share = (shifted->bits - null_bits_) / (bits_ - null_bits_);
    if (share < worth_a_note) return;
    // The share is itself uncertain, so what lies beyond the drift must also stand clear of it.
    const bool is_clear = bits_ - shifted->bits > 2 * std::hypot(found_.error_bits, shifted->error_bits);
    report(
        fmt::format("Both views drift, and any two that do look dependent: {} remain when Y is shifted by {} rows. {}.",
                    left(*shifted), size_t{1} * shift * study_.pairs.size() / study_.timeline.units(), remedy),
        is_clear ? share : 1, "a part of it is drift");
  }

  Control without_mean_response() {
    Pairs pairs = study_.pairs;
    remove_mean_response(pairs);
    const Control without = *control("mean_response", std::move(pairs));
    scrutiny_.beyond_bits = without.bits;
    return without;
  }

  /// For a null that exchanges single samples, and so takes what is locked to the trial for a dependence.
  void check_mean_response() {
    if (!study_.timeline.has_trials() || study_.settings.remove_mean_response || study_.choices.chain_rule) return;
    const Control without = without_mean_response();
    if (without.bits + without.error_bits > (1 - worth_a_note) * bits_) return;
    report(fmt::format("Both views follow the time in the trial: beyond their mean responses, {} remain. Pass "
                       "--remove-mean-response to study those alone.",
                       left(without)),
           1 - without.bits / bits_, "the estimate includes what is locked to the trial");
  }

  void check_null(bool is_dependent) {
    const Spread& null = found_.null_bits;
    if (null.mean < std::max({0.02, 0.05 * bits_, null.deviation})) return;
    if (!study_.timeline.has_trials() || study_.settings.remove_mean_response) {
      if (!is_dependent) return;
      return report(fmt::format("{:.2f} of the {:.2f} bits remain however far Y is shifted, so they are locked to a "
                                "rhythm, a stimulus or a trend.{}",
                                null.mean, bits_,
                                study_.timeline.has_trials()
                                    ? ""
                                    : " If there are trials, pass --trial-length and --remove-mean-response."),
                    0, "a part of it is in the null too");
    }
    scrutiny_.locked_bits = null.mean;
    scrutiny_.beyond_bits = bits_ - null.mean;
    std::string beyond = fmt::format("{:.2f} bits lie beyond that", scrutiny_.beyond_bits);
    if (is_dependent && !study_.choices.chain_rule) {
      const Control without = without_mean_response();
      beyond = fmt::format("{:.2f} ± {:.2f} bits lie beyond the mean response", without.bits, without.error_bits);
    }
    report(fmt::format("{:.2f} of the {:.2f} bits are locked to the trial: they remain when Y comes from another. {}; "
                       "pass --remove-mean-response to study those alone.",
                       null.mean, bits_, beyond),
           0,
           is_dependent ? "the estimate and the dimension include what is locked to the trial"
                        : "the views share what is locked to the trial");
  }

  void check_growth() {
    const Growth& growth = scrutiny_.growth = growth_of(found_);
    if (!growth.continues) return;
    study_.notes.push_back(
        fmt::format("The estimate still grows with the rows: {:.2f}, {:.2f} and {:.2f} bits with a quarter, half and "
                    "all. It extrapolates to {:.2f} ± {:.2f} bits, which is a guess and no bound.",
                    found_.quarter_bits.mean, found_.half_bits.mean, bits_, growth.limit_bits, growth.error_bits));
    if (found_.verdict == "reliable") caveats_.emplace_back("it still grows with the rows");
  }

  Study& study_;
  Judgement& found_;
  const Trainer& trainer_;
  const double bits_, null_bits_;
  Scrutiny scrutiny_;
  std::vector<std::string> caveats_;
  bool is_overturned_ = false;
};

}  // namespace

Scrutiny scrutinise(Study& study, Judgement& found, const Trainer& trainer) {
  return study.trials.empty() ? Scrutiny() : Scrutineer(study, found, trainer).run();
}

}  // namespace infodim::verdict
