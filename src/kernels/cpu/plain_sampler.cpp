#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/cpu/sampler.hpp"

namespace infodim::kernels::cpu {
namespace {

struct Lattice {
  explicit Lattice(int L) : spin(L * L, 1), right(L * L), down(L * L), left(L * L), up(L * L) {
    for (int site = 0; site < L * L; ++site) {
      right[site] = site / L * L + (site + 1) % L;
      down[site] = (site + L) % (L * L);
      left[right[site]] = up[down[site]] = site;
    }
  }
  int sites() const { return static_cast<int>(spin.size()); }

  std::vector<int> spin, right, down, left, up;
};

/// site_word() for every site, using all four words of each call.
void draw_words(const Chain& chain, uint32_t sweep, Draw draw, std::vector<uint32_t>& words) {
  words.resize((chain.L * chain.L + 63) / 64 * 64);
  for (uint32_t call = 0; call < words.size() / 4; ++call) {
    const Words four = philox(chain.key, {{call, sweep, chain.id, static_cast<uint32_t>(draw)}});
    for (int i = 0; i < 4; ++i) words[call / 16 * 64 + 16 * i + call % 16] = four.word[i];
  }
}

void record(const Chain& chain, const Lattice& lattice, int sample) {
  const int sign = mirrored(chain, sample) ? -1 : 1;
  const size_t words = (lattice.sites() + 63) / 64;
  if (chain.spins) std::fill_n(chain.spins + sample * words, words, 0);
  int energy = 0, magnetisation = 0;
  for (int site = 0; site < lattice.sites(); ++site) {
    const int spin = lattice.spin[site];
    energy -= spin * (lattice.spin[lattice.right[site]] + lattice.spin[lattice.down[site]]);
    magnetisation += sign * spin;
    if (chain.spins && sign * spin > 0) chain.spins[sample * words + site / 64] |= uint64_t{1} << (site % 64);
  }
  chain.energies[sample] = energy;
  chain.magnetisations[sample] = magnetisation;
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
  Lattice lattice(chain.L);
  std::vector<int> parent(lattice.sites());
  std::vector<uint32_t> right_words, down_words;
  std::vector<Words> flips((lattice.sites() + 127) / 128);
  const auto root = [&](int site) {
    while (parent[site] != site) site = parent[site] = parent[parent[site]];
    return site;
  };
  const auto try_bond = [&](int site, int neighbour, uint32_t word) {
    if (lattice.spin[site] != lattice.spin[neighbour] || word < chain.cut) return;
    const int a = root(site), b = root(neighbour);
    parent[std::max(a, b)] = std::min(a, b);
  };
  run(chain, lattice, [&](uint32_t sweep) {
    draw_words(chain, sweep, Draw::right_bond, right_words);
    draw_words(chain, sweep, Draw::down_bond, down_words);
    for (size_t block = 0; block < flips.size(); ++block) flips[block] = flip_bits(chain, sweep, block);
    std::iota(parent.begin(), parent.end(), 0);
    for (int site = 0; site < lattice.sites(); ++site) {
      try_bond(site, lattice.right[site], right_words[site]);
      try_bond(site, lattice.down[site], down_words[site]);
    }
    for (int site = 0; site < lattice.sites(); ++site) {
      const int smallest = root(site);
      if ((flips[smallest / 128].word[smallest / 32 % 4] >> (smallest % 32) & 1) != 0) lattice.spin[site] *= -1;
    }
  });
}

void plain_metropolis(const Chain& chain) {
  Lattice lattice(chain.L);
  std::vector<int>& spin = lattice.spin;
  run(chain, lattice, [&](uint32_t sweep) {
    for (int turn = 0; turn < 3; ++turn) {
      for (int site = 0; site < lattice.sites(); ++site) {
        if (colour(chain.L, site / chain.L, site % chain.L) != turn) continue;
        int unlike = 0;
        for (const auto* neighbour : {&lattice.right, &lattice.down, &lattice.left, &lattice.up}) {
          unlike += static_cast<int>(spin[(*neighbour)[site]] != spin[site]);
        }
        if (unlike > 2 || site_word(chain, sweep, Draw::metropolis, site) < chain.accept[unlike]) spin[site] *= -1;
      }
    }
  });
}

}  // namespace infodim::kernels::cpu
