#include "data/recordings/copies.hpp"

#include <cmath>
#include <numeric>
#include <string_view>

namespace infodim {
namespace {

/// Independent draws make the counts a mixture of Poisson's, for which k! n(k) is log-convex, where n(k) pairs occur k
/// times. Returns a k that breaks this by far, or 1.
int stored_times(const std::vector<std::span<const int>>& alike) {
  std::array<double, 12> n{};
  for (const std::span<const int> group : alike) ++n[std::min(group.size(), n.size() - 1)];
  for (size_t k = 2; k + 2 < n.size(); ++k) {
    if (n[k] > 10 + 3 * std::sqrt((n[k - 1] + 1) * (n[k + 1] + 1) * (k + 1) / k)) return k;
  }
  return 1;
}

}  // namespace

int drop_copies(Pairs& pairs) {
  std::vector<size_t> hashes;
  std::vector<float> values(pairs.x.width() + pairs.y.width());
  for (const int start : pairs.starts) {
    pairs.x.read(start, values.data());
    pairs.y.read(start, values.data() + pairs.x.width());
    hashes.push_back(
        std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), sizeof(float) * values.size()}));
  }
  std::vector<int> order(hashes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int sample) { return hashes[sample]; });
  std::vector<std::span<const int>> alike;
  for (auto first = order.begin(); first != order.end(); first += alike.back().size()) {
    alike.emplace_back(first,
                       std::find_if(first, order.end(), [&](int sample) { return hashes[sample] != hashes[*first]; }));
  }

  const int times = pairs.x.is_discrete(pairs.starts) && pairs.y.is_discrete(pairs.starts) ? stored_times(alike) : 0;
  std::vector<int> kept;
  for (const std::span<const int> group : alike) {
    const size_t count = times > 0                          ? (group.size() + times - 1) / times
                         : group.size() > order.size() / 20 ? group.size()
                                                            : 1;
    kept.insert(kept.end(), group.begin(), group.begin() + count);
  }
  std::ranges::sort(kept);
  pairs.keep(kept);
  return static_cast<int>(order.size() - kept.size());
}

}  // namespace infodim
