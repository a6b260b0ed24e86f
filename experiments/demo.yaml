# A small campaign near the critical point, for a laptop: 156 trials. `./dev demo` runs it. It has the design of
# ising_collapse.yaml, with smaller lattices and a sixth of the training.
name: demo
data:
  source: ising
  L: [16, 24, 40, 64]
  T: [2.2, {from: 2.24, to: 2.4, step: 0.02}, 2.45, 2.5, 2.6]
  N: 1500
  split: rows
  gap: 0.125
  reduce: boundary
  symmetries: true
training:
  test: 0.2
  epochs: 100
  keep_epoch: last
seeds: 3
analysis:
  window: [-1, 3]
