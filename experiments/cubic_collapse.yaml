# The design of ising_collapse.yaml on the cubic Ising model; docs/ising.md has the results. The gap is a sixth, so
# that lattices small enough to afford still have two sites between their views. The temperatures come from a first
# sweep, in which Binder's cumulant gave Tc = 4.51 and nu = 0.63, and use no known value.
name: cubic_collapse
analysis:
  window: [-1, 3]
---
data: {source: ising, axes: 3, L: 12, T: {from: 4.46, to: 4.76, step: 0.05},
       split: rows, gap: 0.1667, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, axes: 3, L: 18, T: {from: 4.483, to: 4.645, step: 0.027},
       split: rows, gap: 0.1667, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, axes: 3, L: 24, T: {from: 4.493, to: 4.595, step: 0.017},
       split: rows, gap: 0.1667, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, axes: 3, L: 30, T: {from: 4.498, to: 4.57, step: 0.012},
       split: rows, gap: 0.1667, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
