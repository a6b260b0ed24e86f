// Long Potts lattices from Wolff's single-cluster update, for benchmarks/exponents.py. It shares no code, algorithm or
// random numbers with infodim, so that it can stand for a user's own simulation.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t next_word(uint64_t* state) {  // SplitMix64.
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z >> 32;
}

// Fills out[samples][length][width]. Equal neighbours have the weight exp(coupling), and both sides are powers of two.
// Samples are about `sweeps` flips of each site apart.
void wolff(int q, int length, int width, double coupling, int samples, int sweeps, uint64_t seed, uint8_t* out) {
  const int sites = length * width;
  const uint32_t joins = (1 - exp(-coupling)) * 0x1p32;
  uint8_t* state = calloc(sites, 1);
  int* cluster = malloc((sites + 1) * sizeof(int));
  double flipped = 0, clusters = 0;
  for (int sample = -50; sample < samples; ++sample) {
    // The count of clusters is frozen after the warm-up: stopping by their sizes would favour large ones.
    const int count = clusters == 0 ? 100 : 1 + sweeps * sites * clusters / flipped;
    for (int step = 0; step < count; ++step) {
      cluster[0] = next_word(&seed) % sites;
      const uint8_t old = state[cluster[0]], fresh = (old + 1 + next_word(&seed) % (q - 1)) % q;
      state[cluster[0]] = fresh;
      int size = 1;
      for (int done = 0; done < size; ++done) {
        const int site = cluster[done], row = site & -width;
        const int neighbours[] = {row + ((site + 1) & (width - 1)), row + ((site - 1) & (width - 1)),
                                  (site + width) & (sites - 1), (site - width) & (sites - 1)};
        for (int i = 0; i < 4; ++i) {
          const int is_added = (state[neighbours[i]] == old) & (next_word(&seed) < joins);
          state[neighbours[i]] += is_added * (fresh - old);
          cluster[size] = neighbours[i];
          size += is_added;
        }
      }
      if (sample < 0) flipped += size, ++clusters;
    }
    if (sample >= 0) memcpy(out + (size_t)sample * sites, state, sites);
  }
  free(state);
  free(cluster);
}
