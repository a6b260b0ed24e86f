// One lattice of a formula's spins, and the updates that leave its Boltzmann distribution as it is.
//
// They compare an energy with T times an exponential random number, and so need no table of chances.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/cpu/synthesis.hpp"
#include "lattice/formula/hamiltonian.hpp"

namespace infodim::lattice {

/// A Spin is a state, or a Vector.
template <class Spin>
class Sweeps {
 public:
  static constexpr bool is_discrete = std::is_same_v<Spin, uint8_t>;

  /// The extents have the fastest axis first.
  Sweeps(const Hamiltonian& model, Offset extents)
      : spins(extents[0] * extents[1] * extents[2]),
        model_(model),
        extents_(extents),
        turned_(spins.size()),
        parents_(spins.size() + 1),
        uniforms_(spins.size() + 64),
        thresholds_(uniforms_.size()) {
    for (const Interaction& interaction : model.interactions) {
      const std::vector<Offset>& sites = interaction.term->sites;
      for (size_t own = 0; own < sites.size(); ++own) {
        Reach& reach = reaches_.emplace_back(&interaction, sites.size(), own);
        for (size_t i = 0; i < sites.size(); ++i)
          reach.sites[i] =
              shifted({sites[i][0] - sites[own][0], sites[i][1] - sites[own][1], sites[i][2] - sites[own][2]});
        reach.table = interaction.table.data();
        reach.others = reach.sites;
        reach.strides = {1, states(), states() * states(), states() * states() * states()};
        std::swap(reach.others[0], reach.others[own]);
        std::swap(reach.strides[0], reach.strides[own]);
      }
    }
  }

  std::vector<Spin> spins;

  Offset position(int site) const {
    return {site % extents_[0], site / extents_[0] % extents_[1], site / extents_[0] / extents_[1]};
  }

  /// Starts the random numbers of a chain, and gives it random spins.
  void begin(Key key, uint32_t chain) {
    random_ = Random(key, chain);
    key_ = {random_.word(), random_.word()};
    draws_ = 0;
    for (Spin& spin : spins) {
      if constexpr (is_discrete) {
        spin = random_.below(states());
      } else {
        spin = random_direction((1 << model_.spins.components) - 1, random_);
      }
    }
  }

  /// By a random step, which is a symmetry of every formula. Local updates alone may never move a crystal.
  void translate() {
    for (int axis = 0, stride = 1; axis < 3; stride *= extents_[axis++]) {
      const int step = stride * static_cast<int>(random_.below(extents_[axis])), block = stride * extents_[axis];
      for (auto first = spins.begin(); first != spins.end(); first += block)
        std::rotate(first, first + step, first + block);
    }
  }

  double energy() const {
    double sum = 0;
    for (const Reach& reach : reaches_) {
      for (size_t site = 0; site < spins.size() && reach.own == 0; ++site)
        sum += (*reach.interaction)(reach.around(spins, site));
    }
    return sum;
  }

  /// Metropolis's step at every site in turn: to any state, or through one of a few random mirrors.
  void update_sites(double T) {
    std::array<Vector, 16> normals;
    for (size_t i = 0; i < normals.size() && !is_discrete; ++i)
      normals[i] = random_direction((1 << model_.spins.components) - 1, random_);
    draw(uniforms_, false);
    draw(thresholds_, true);
    // Two states that always changed places when it costs nothing could cycle.
    const int count = states(), least_step = count > 2 ? 1 : 0;
    const double steps = count - least_step;
    for (size_t site = 0; site < spins.size(); ++site) {
      Spin proposed;
      if constexpr (is_discrete) {
        const int other = spins[site] + least_step + static_cast<int>(uniforms_[site] * steps);
        proposed = other - (other >= count ? count : 0);
      } else {
        proposed = reflected(spins[site], normals[static_cast<int>(uniforms_[site] * normals.size())]);
        proposed *= (3 - proposed.squaredNorm()) / 2;  // Rounding would otherwise change its length.
      }
      double change = 0;
      Vector field = Vector::Zero();
      for (const Reach& reach : reaches_) {
        const Interaction& interaction = *reach.interaction;
        if constexpr (!is_discrete) {
          if (interaction.is_exchange) {
            field += static_cast<float>(interaction.exchange) * spins[reach.sites[1 - reach.own][site]];
            continue;
          }
        }
        change += reach.change(spins, site, proposed);
      }
      if constexpr (!is_discrete) change += field.dot(proposed - spins[site]);
      const std::array<Spin, 2> choices = {spins[site], proposed};  // A branch would be mispredicted.
      spins[site] = choices[change < T * thresholds_[site]];
    }
  }

  /// Each term ties its sites together with the chance 1 - exp(-(its worst energy under the move - its energy) / T),
  /// and then each cluster turns or not. A term that the move does not keep ties them to a site that never turns.
  void update_clusters(double T) {
    if (model_.moves.empty()) return;
    const Move& move = model_.moves[random_.below(model_.moves.size())];
    turn_all(move);
    std::iota(parents_.begin(), parents_.end(), 0);
    for (const Reach& reach : reaches_) {
      const bool is_kept = move.keeps[reach.interaction - model_.interactions.data()];
      if (reach.own > 0 || (is_kept && reach.count == 1)) continue;
      draw(thresholds_, true);
      is_kept&& reach.count == 2 ? tie_pairs(reach, T) : tie_groups(reach, is_kept, T);
    }
    draw(uniforms_, false);
    parents_[0] = 0;  // From here on an entry says whether its cluster turns. A parent comes before its child.
    for (size_t site = 0; site < spins.size(); ++site) {
      const int parent = parents_[site + 1];
      parents_[site + 1] = uniforms_[site] < 0.5F;
      const std::array<Spin, 2> choices = {spins[site], turned_[site]};
      spins[site] = choices[parents_[site + 1] = parents_[parent]];
    }
  }

  /// Metropolis's step for two states that change places everywhere. It leaps between phases that no symmetry joins.
  void update_labels(double T) {
    const Spin a = random_.below(states()), b = (a + 1 + random_.below(states() - 1)) % states();
    const auto exchange = [&] {
      for (Spin& spin : spins) spin = spin == a ? b : spin == b ? a : spin;
    };
    const double before = energy();
    exchange();
    // It is tried only half the time, or two equal states would take turns.
    if (random_.below(2) == 0 || energy() - before > -T * std::log(random_.uniform())) exchange();
  }

 private:
  using Group = std::array<Spin, most_term_sites>;

  /// An interaction, as one of its sites sees it.
  struct Reach {
    const Interaction* interaction;
    size_t count, own;
    std::array<const int*, most_term_sites> sites;
    // For the table, with the own site first.
    const double* table;
    std::array<const int*, most_term_sites> others;
    std::array<int, most_term_sites> strides;

    Group around(const std::vector<Spin>& all, size_t site) const {
      Group group{};
      for (size_t i = 0; i < count; ++i) group[i] = all[sites[i][site]];
      return group;
    }

    double change(const std::vector<Spin>& all, size_t site, const Spin& proposed) const {
      if constexpr (is_discrete) {
        const double* row = table;
        if (count > 1) row += strides[1] * all[others[1][site]];
        if (count > 2) row += strides[2] * all[others[2][site]];
        if (count > 3) row += strides[3] * all[others[3][site]];
        return row[strides[0] * proposed] - row[strides[0] * all[site]];
      } else {
        Group group = around(all, site);
        const double before = (*interaction)(group);
        group[own] = proposed;
        return (*interaction)(group)-before;
      }
    }
  };

  int states() const { return static_cast<int>(model_.spins.states.size()); }

  const int* shifted(const Offset& step) {
    std::vector<int>& table = shifts_[step];
    for (int site = static_cast<int>(table.size()); site < spins.size(); ++site) {
      Offset at = position(site);
      for (int axis = 0; axis < 3; ++axis)
        at[axis] = ((at[axis] + step[axis]) % extents_[axis] + extents_[axis]) % extents_[axis];
      table.push_back(at[0] + extents_[0] * (at[1] + extents_[1] * at[2]));
    }
    return table.data();
  }

  void draw(std::vector<float>& values, bool exponential) {
    kernels::cpu::fill_random(std::span(values).first(values.size() / 64 * 64), key_, draws_++, exponential);
  }

  void turn_all(const Move& move) {
    if constexpr (is_discrete) {
      std::array<Spin, 256> images{};
      for (int state = 0; state < states(); ++state) images[state] = (move.mirror + states() - state) % states();
      std::ranges::transform(spins, turned_.begin(), [&](Spin state) { return images[state]; });
      const int held = static_cast<int>(random_.below(move.modulus));
      for (int first = 0; first < spins.size() && move.modulus > 1; first += extents_[0]) {
        for (int site = first, colour = move.colour(position(first)); site < first + extents_[0]; ++site) {
          if (colour == held) turned_[site] = spins[site];
          colour += move.colouring[0] - (colour + move.colouring[0] >= move.modulus ? move.modulus : 0);
        }
      }
    } else {
      const Vector normal = random_direction(move.mirror, random_);
      std::ranges::transform(spins, turned_.begin(), [&](const Vector& spin) { return reflected(spin, normal); });
    }
  }

  /// Site i is node i + 1, and node 0 never turns. A cluster's root is its lowest node.
  void join(int a, int b) {
    while (parents_[a] != parents_[b]) {  // Rem's algorithm.
      if (parents_[a] < parents_[b]) std::swap(a, b);
      a = std::exchange(parents_[a], parents_[b]);
    }
  }

  void tie_pairs(const Reach& reach, double T) {
    const auto cost_at = [=, exchange = reach.interaction->exchange, is_exchange = reach.interaction->is_exchange,
                          own = spins.data(), turned = turned_.data()](size_t site) {
      const Spin& other = own[reach.sites[1][site]];
      if constexpr (is_discrete) {
        const double* row = reach.table + reach.strides[1] * other;
        return row[turned[site]] - row[own[site]];
      } else {
        return is_exchange ? exchange * other.dot(turned[site] - own[site])
                           : reach.interaction->evaluate({turned[site], other}) -
                                 reach.interaction->evaluate({own[site], other});
      }
    };
    std::array<int, 256> tied{};  // Listed first, so that no branch depends on chance.
    for (size_t first = 0; first < spins.size(); first += tied.size()) {
      size_t count = 0;
      for (size_t site = first, end = std::min(first + tied.size(), spins.size()); site < end; ++site) {
        tied[count] = static_cast<int>(site);
        count += cost_at(site) > T * thresholds_[site];
      }
      for (const int site : std::span(tied).first(count)) join(site + 1, reach.sites[1][site] + 1);
    }
  }

  void tie_groups(const Reach& reach, bool is_kept, double T) {
    for (size_t site = 0; site < spins.size(); ++site) {
      const Group now = reach.around(spins, site), turned = reach.around(turned_, site);
      unsigned movable = 0;
      for (size_t i = 0; i < reach.count; ++i) movable |= unsigned{now[i] != turned[i]} << i;
      const unsigned varied =
          is_kept ? movable & (movable - 1) : movable;  // To turn the others instead costs the same.
      double worst = -INFINITY;
      for (unsigned some = varied; some > 0; some = (some - 1) & varied) {
        Group mixed = now;
        for (size_t i = 0; i < reach.count; ++i) mixed[i] = (some >> i & 1) != 0 ? turned[i] : now[i];
        worst = std::max(worst, (*reach.interaction)(mixed));
      }
      if (!(worst - (*reach.interaction)(now) > T * thresholds_[site])) continue;
      const int anchor = is_kept ? reach.sites[std::countr_zero(movable)][site] + 1 : 0;
      for (size_t i = 0; i < reach.count; ++i) {
        if ((varied >> i & 1) != 0) join(anchor, reach.sites[i][site] + 1);
      }
    }
  }

  const Hamiltonian& model_;
  Offset extents_;
  std::map<Offset, std::vector<int>> shifts_;
  std::vector<Reach> reaches_;
  std::vector<Spin> turned_;
  std::vector<int> parents_;
  std::vector<float> uniforms_, thresholds_;
  Random random_{{}};
  Key key_;
  uint64_t draws_ = 0;
};

}  // namespace infodim::lattice
