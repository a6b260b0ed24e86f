# The design of ising_collapse.yaml on the cubic Ising model; docs/ising.md has the results. The temperatures come from
# a first sweep, in which Binder's cumulant gave Tc = 4.51 and nu = 0.63, and use no known value.
name: cubic_collapse
analysis:
  window: [-1, 3]
---
data: {source: ising, axes: 3, L: 16, T: {from: 4.478, to: 4.67, step: 0.032},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 4
---
data: {source: ising, axes: 3, L: 24, T: {from: 4.493, to: 4.595, step: 0.017},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 4
---
data: {source: ising, axes: 3, L: 32, T: {from: 4.4995, to: 4.5625, step: 0.0105},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 4
