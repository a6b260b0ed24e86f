# Tc and nu of the Ising model from a collapse that is true at every size; docs/ising.md has the results.
# The views lie L/8 apart, and the critic sees only their edges, through a new symmetry each time. The temperatures
# come from the demo's answer, and use no exact value: they start one step below its Tc of 2.271, and their steps
# shrink as 1/L, for its nu of 0.99.
name: ising_collapse
analysis:
  window: [-1, 3]
---
data: {source: ising, L: 32, T: {from: 2.239, to: 2.463, step: 0.032},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
---
data: {source: ising, L: 48, T: {from: 2.25, to: 2.397, step: 0.021},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
---
data: {source: ising, L: 64, T: {from: 2.255, to: 2.367, step: 0.016},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
---
data: {source: ising, L: 128, T: {from: 2.263, to: 2.319, step: 0.008},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
---
data: {source: ising, L: 192, T: {from: 2.2657, to: 2.3028, step: 0.0053},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
---
data: {source: ising, L: 256, T: {from: 2.267, to: 2.295, step: 0.004},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 7
