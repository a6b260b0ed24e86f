#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/cpu/sampler.hpp"

namespace infodim::kernels::cpu {
namespace {

struct Lattice {
  explicit Lattice(const Chain& chain)
      : state(sites_of(chain), 1), next(chain.axes, std::vector<int>(state.size())), previous(next) {
    for (int axis = 0; axis < chain.axes; ++axis) {
      const int stride = stride_of(chain, axis), period = stride_of(chain, axis + 1);
      for (int site = 0; site < sites(); ++site) {
        next[axis][site] = site / period * period + (site + stride) % period;
        previous[axis][next[axis][site]] = site;
      }
    }
  }
  int sites() const { return static_cast<int>(state.size()); }

  std::vector<int> state;
  std::vector<std::vector<int>> next, previous;  ///< [axes][sites]
};

/// site_word() for every site, using all four words of each call.
void draw_words(const Chain& chain, uint32_t sweep, Draw draw, std::vector<uint32_t>& words) {
  words.resize((sites_of(chain) + 63) / 64 * 64);
  for (uint32_t call = 0; call < words.size() / 4; ++call) {
    const Words four = philox(chain.key, {{call, sweep, chain.id, static_cast<uint32_t>(draw)}});
    for (int i = 0; i < 4; ++i) words[call / 16 * 64 + 16 * i + call % 16] = four.word[i];
  }
}

void record(const Chain& chain, const Lattice& lattice, int sample) {
  const bool two = chain.states == 2;
  const int mirror = two && mirrored(chain, sample) ? 1 : 0;
  const size_t words = words_of(chain);
  if (chain.spins) std::fill_n(chain.spins + sample * words, words, 0);
  int energy = 0;
  std::vector<int> counts(chain.states);
  for (int site = 0; site < lattice.sites(); ++site) {
    for (const std::vector<int>& next : lattice.next) {
      energy += lattice.state[site] == lattice.state[next[site]] ? -1 : chain.unlike_cost - 1;
    }
    const int shown = lattice.state[site] ^ mirror, bit = two ? site : site * chain.states + shown;
    ++counts[shown];
    if (chain.spins && (!two || shown == 1)) chain.spins[sample * words + bit / 64] |= uint64_t{1} << (bit % 64);
  }
  chain.energies[sample] = energy;
  chain.magnetisations[sample] = chain.states * (two ? counts[1] : std::ranges::max(counts)) - lattice.sites();
}

void run(const Chain& chain, const Lattice& lattice, const auto& update) {
  uint32_t sweep = 0;
  for (int sample = 0; sample < chain.samples; ++sample) {
    for (int left = chain.spacing + (sample == 0 ? chain.burn_in : 0); left > 0; --left) update(sweep++);
    record(chain, lattice, sample);
  }
}

}  // namespace

void plain_swendsen_wang(const Chain& chain) {
  Lattice lattice(chain);
  std::vector<int> parent(lattice.sites());
  std::vector<uint32_t> words;
  std::vector<Words> flips((lattice.sites() + 127) / 128);
  const auto root = [&](int site) {
    while (parent[site] != site) site = parent[site] = parent[parent[site]];
    return site;
  };
  const auto try_bond = [&](int site, int neighbour, uint32_t word) {
    if (lattice.state[site] != lattice.state[neighbour] || word < chain.cut) return;
    const int a = root(site), b = root(neighbour);
    parent[std::max(a, b)] = std::min(a, b);
  };
  run(chain, lattice, [&](uint32_t sweep) {
    std::iota(parent.begin(), parent.end(), 0);
    for (int axis = 0; axis < chain.axes; ++axis) {
      draw_words(chain, sweep, bond_draw(axis), words);
      for (int site = 0; site < lattice.sites(); ++site) try_bond(site, lattice.next[axis][site], words[site]);
    }
    if (chain.states > 2) {
      draw_words(chain, sweep, Draw::state, words);
      for (int site = 0; site < lattice.sites(); ++site) lattice.state[site] = fresh_state(chain, words[root(site)]);
      return;
    }
    for (size_t block = 0; block < flips.size(); ++block) flips[block] = flip_bits(chain, sweep, block);
    for (int site = 0; site < lattice.sites(); ++site) {
      const int smallest = root(site);
      lattice.state[site] ^= flips[smallest / 128].word[smallest / 32 % 4] >> (smallest % 32) & 1;
    }
  });
}

void plain_metropolis(const Chain& chain) {
  Lattice lattice(chain);
  std::vector<int>& spin = lattice.state;
  run(chain, lattice, [&](uint32_t sweep) {
    for (int turn = 0; turn < 3; ++turn) {
      for (int site = 0; site < lattice.sites(); ++site) {
        if (colour(chain.L, site / chain.L, site % chain.L) != turn) continue;
        int unlike = 0;
        for (int axis = 0; axis < 2; ++axis) {
          unlike += (spin[lattice.next[axis][site]] ^ spin[site]) + (spin[lattice.previous[axis][site]] ^ spin[site]);
        }
        if (unlike > 2 || site_word(chain, sweep, Draw::metropolis, site) < chain.accept[unlike]) spin[site] ^= 1;
      }
    }
  });
}

}  // namespace infodim::kernels::cpu
