#include "data/recordings/levels.hpp"

#include <cmath>
#include <string_view>
#include <unordered_map>

#include "base/interrupt.hpp"
#include "data/recordings/prepare.hpp"

namespace infodim {
namespace {

// Pairs that were stored more than once. A critic would learn one by heart, and be rewarded on its held-out copy.

constexpr int most_times_stored = 10, fewest_kinds = 30;

/// For each kind of `wholes`: whether its part occurs in no other.
std::vector<bool> has_own_part(const Kinds& wholes, const Kinds& parts) {
  std::vector<bool> own(wholes.size());
  for (size_t i = 0; i < wholes.of.size(); ++i)
    own[wholes.of[i]] = wholes.counts[wholes.of[i]] == parts.counts[parts.of[i]];
  return own;
}

/// Where chance repeats a row of discrete values, it repeats each half of it far more often. A continuous row is its
/// own half. A view whose values are held while the other's change, as a stimulus is, tells nothing of copies.
std::array<Kinds, 2> telling_halves(const View& view, bool is_discrete, const Kinds& values, const Kinds& pairs) {
  std::array halves = {values, values};
  if (is_discrete) halves = {kinds_of(view, 0, 2), kinds_of(view, 1, 2)};
  const std::array own = {has_own_part(values, halves[0]), has_own_part(values, halves[1])};
  const std::vector<bool> has_one_partner = has_own_part(values, pairs);
  int repeated = 0, held = 0;
  for (int value = 0; value < values.size(); ++value) {
    if (values.counts[value] == 1 || !own[0][value] || !own[1][value]) continue;
    ++repeated;
    held += !has_one_partner[value];
  }
  if (held > 2 + repeated / 50) halves.fill(kinds_of(std::vector<size_t>(view.rows)));
  return halves;
}

/// For each kind of pair: whether chance cannot repeat it, so that its count is the number of times that it was stored.
std::vector<bool> unrepeatable(const Pairs& pairs, const std::array<View, 2>& views, const std::array<Kinds, 2>& values,
                               const Kinds& both) {
  const auto has_levels = [&](const Side& side) { return side.is_discrete(pairs.starts); };
  const std::array is_discrete = {has_levels(pairs.x),
                                  has_levels(pairs.y) && std::ranges::all_of(pairs.given, has_levels)};
  const auto x = telling_halves(views[0], is_discrete[0], values[0], both);
  const auto y = telling_halves(views[1], is_discrete[1], values[1], both);
  const std::array own_view = {has_own_part(both, values[0]), has_own_part(both, values[1])};
  const std::array own_half = {has_own_part(both, crossed(x[0], y[0])), has_own_part(both, crossed(x[1], y[1]))};
  std::vector<bool> found(both.size());
  std::vector<int> counts = {1, 1};
  for (int kind = 0; kind < both.size(); ++kind) {
    found[kind] = (own_view[0][kind] || own_view[1][kind]) && own_half[0][kind] && own_half[1][kind];
    if (found[kind]) counts.push_back(both.counts[kind]);
  }
  // A pair that is far commoner than all others is a state, as a silence of both views is. So are the codes of
  // discrete states that fix each other.
  std::ranges::partial_sort(counts, counts.begin() + 2, std::greater());
  if (is_discrete[0] && is_discrete[1] && counts[1] > most_times_stored) return std::vector<bool>(both.size());
  const int most = std::max(std::min(most_times_stored * counts[1], pairs.size() / 20), 2);
  for (int kind = 0; kind < both.size(); ++kind) found[kind] = found[kind] && both.counts[kind] <= most;
  return found;
}

/// The mean count of the pairs that chance cannot repeat. Where those are few, a number that divides nearly all counts.
double times_stored(const Kinds& both, const std::vector<bool>& is_unrepeatable) {
  double kinds = 0, rows = 0;
  for (int kind = 0; kind < both.size(); ++kind) {
    kinds += is_unrepeatable[kind];
    rows += is_unrepeatable[kind] ? both.counts[kind] : 0;
  }
  if (kinds >= fewest_kinds) return rows / kinds;
  // A balanced design has one large count for all.
  const auto [least, most] = std::ranges::minmax(both.counts);
  if (both.size() < fewest_kinds || (least == most && most > most_times_stored)) return 1;
  for (int times = most_times_stored; times > 1; --times) {
    const auto is_no_multiple = [&](int count) { return count % times != 0; };
    if (std::ranges::count_if(both.counts, is_no_multiple) <= 1 + both.size() / 50) return times;
  }
  return 1;
}

/// For each sample, the recent share of rare pairs that were new. Common pairs are kept where that is high, so that
/// both come from the same stretches, whether the copies follow each row or the whole recording.
std::vector<double> novelty(const Kinds& both, double times) {
  std::vector<double> shares;
  double share = 1;
  for (int seen = 0; const int kind : both.of) {
    if (both.counts[kind] <= std::ceil(times)) share += ((kind == seen) - share) / 10;
    seen = std::max(seen, kind + 1);
    shares.push_back(share);
  }
  return shares;
}

}  // namespace

Kinds kinds_of(const std::vector<size_t>& hashes) {
  Kinds kinds;
  std::unordered_map<size_t, int> numbers;
  for (const size_t hash : hashes) {
    const auto [known, is_new] = numbers.try_emplace(hash, kinds.size());
    if (is_new) kinds.counts.push_back(0);
    ++kinds.counts[kinds.of.emplace_back(known->second)];
  }
  return kinds;
}

Kinds kinds_of(const View& view, int first, int step) {
  std::vector<size_t> hashes;
  std::vector<float> values(view.width);
  for (int row = 0; row < view.rows; ++row) {
    throw_if_interrupted();
    view.read(row, values.data());
    size_t count = 0;
    for (int column = first; column < view.width; column += step) values[count++] = values[column];
    hashes.push_back(
        std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), sizeof(float) * count}));
  }
  return kinds_of(hashes);
}

Kinds crossed(const Kinds& left, const Kinds& right) {
  std::vector<size_t> codes(left.of.size());
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = size_t{1} * left.of[i] * right.size() + right.of[i];
  return kinds_of(codes);
}

std::optional<Levels> levels_of(const View& view, size_t most) {
  Levels levels(view.width);
  std::vector<float> values(view.width);
  for (int row = 0; row < view.rows; ++row) {
    view.read(row, values.data());
    for (int column = 0; column < view.width; ++column) {
      std::vector<float>& own = levels[column];
      const auto place = std::ranges::lower_bound(own, values[column]);
      if (place == own.end() || *place != values[column]) own.insert(place, values[column]);
      if (own.size() > most) return std::nullopt;
    }
  }
  return levels;
}

int coded_width(const Levels& levels) {
  int width = 0;
  for (const std::vector<float>& own : levels) width += std::max<int>(own.size() - 1, 1);
  return width;
}

View coded(const View& view, const Levels& levels) {
  View bits{view.rows, coded_width(levels)};
  bits.bits.resize(size_t{1} * bits.rows * bits.words());
  std::vector<float> values(view.width);
  for (size_t row = 0; row < view.rows; ++row) {
    view.read(row, values.data());
    for (int column = 0, first = 0; column < view.width; first += std::max<int>(levels[column++].size() - 1, 1)) {
      const int level = std::ranges::lower_bound(levels[column], values[column]) - levels[column].begin(),
                bit = first + level - 1;
      if (level > 0) bits.bits[row * bits.words() + bit / 64] |= uint64_t{1} << (bit % 64);
    }
  }
  return bits;
}

int drop_copies(Pairs& pairs) {
  const std::array views = {pairs.x.view(pairs.starts), pairs.with_given(pairs.y.view(pairs.starts), pairs.starts)};
  const std::array values = {kinds_of(views[0]), kinds_of(views[1])};
  const Kinds both = crossed(values[0], values[1]);
  const int all = pairs.size();
  if (both.size() == all) return 0;
  const std::vector<bool> is_unrepeatable = unrepeatable(pairs, views, values, both);
  const double times = times_stored(both, is_unrepeatable);

  const std::vector<double> weights = novelty(both, times);
  std::vector<double> totals(both.size()), passed(both.size());
  for (int sample = 0; sample < all; ++sample) totals[both.of[sample]] += weights[sample];
  std::vector<int> kept, counts(both.size());
  for (int sample = 0; sample < all; ++sample) {
    const int kind = both.of[sample];
    const double wanted = is_unrepeatable[kind] ? 1 : std::round(both.counts[kind] / times);
    const bool is_due = counts[kind] == 0 || counts[kind] < wanted * ((passed[kind] + weights[sample]) / totals[kind]);
    passed[kind] += weights[sample];
    if (!is_due && wanted < both.counts[kind]) continue;
    kept.push_back(sample);
    ++counts[kind];
  }
  pairs.keep(kept);
  return all - pairs.size();
}

}  // namespace infodim
