#include "verdict/baselines.hpp"

#include "data/standardise.hpp"

namespace infodim::verdict {

Baselines baselines_of(const Study& study) {
  constexpr int most_columns = 2000;  // These keep the baselines quicker than the verdict.
  constexpr double most_operations = 2e10;
  const Pairs& pairs = study.pairs;
  const auto [x, y] = study.sides({});
  Dataset data{x.view(pairs.starts), y.view(pairs.starts), pairs.size(), {}, {}, geometry_of(x, y)};
  standardise(data);

  Baselines found;
  const int columns = x.width() + y.width();
  // With fewer rows than columns, correlations of 1 arise from nothing.
  if (columns <= most_columns && columns + 2 < pairs.size()) {
    found.cca = canonical_correlations(data, study.architecture.kz);
  }
  const auto repeats = [&] {
    std::vector<float> first(x.width()), second(y.width());
    return std::ranges::all_of(pairs.starts, [&](int start) {
      x.read(start, first.data());
      y.read(start, second.data());
      return first == second;
    });
  };
  if (pairs.given.empty() && (found.cca ? found.cca->saturated : repeats())) {
    found.are_linked = !x.is_discrete(pairs.starts) || !y.is_discrete(pairs.starts);
  }
  const int rows = std::min(std::sqrt(most_operations / columns), 5000.0);
  found.intrinsic = {intrinsic_dimension(data.x, LevinaBickel().neighbours, rows),
                     intrinsic_dimension(data.y, LevinaBickel().neighbours, rows)};
  return found;
}

}  // namespace infodim::verdict
