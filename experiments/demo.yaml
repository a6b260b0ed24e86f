# A small campaign near the critical point, for a laptop: 132 trials. `./dev demo` runs it.
name: demo
data:
  source: ising
  L: [9, 17, 25, 33]
  T: [2.0, 2.15, 2.21, 2.27, 2.31, 2.35, 2.4, 2.45, 2.52, 2.6, 2.8]
seeds: 3
analysis:
  window: [-3, 3]
