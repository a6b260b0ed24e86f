# Do Tc, nu and the curve's height move with kz, N and noise, in the design of ising_collapse.yaml? One setting
# changes at a time, and every trial takes about 1,800 steps. docs/ising.md has the answer.
name: collapse_robustness
analysis:
  window: [-1, 3]
---
data: {source: ising, L: 16, T: {from: 2.21, to: 2.61, step: 0.08},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
estimator: {kz: [8, 64, 128]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 16, T: {from: 2.21, to: 2.61, step: 0.08},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500, noise: [0.5, 1]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 16, T: {from: 2.21, to: 2.61, step: 0.08},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 16, T: {from: 2.21, to: 2.61, step: 0.08},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 4500}
training: {test: 0.2, epochs: 64, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 32, T: {from: 2.24, to: 2.44, step: 0.04},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
estimator: {kz: [8, 64, 128]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 32, T: {from: 2.24, to: 2.44, step: 0.04},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500, noise: [0.5, 1]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 32, T: {from: 2.24, to: 2.44, step: 0.04},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 32, T: {from: 2.24, to: 2.44, step: 0.04},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 4500}
training: {test: 0.2, epochs: 64, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 64, T: {from: 2.255, to: 2.355, step: 0.02},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
estimator: {kz: [8, 64, 128]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 64, T: {from: 2.255, to: 2.355, step: 0.02},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500, noise: [0.5, 1]}
training: {test: 0.2, epochs: 200, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 64, T: {from: 2.255, to: 2.355, step: 0.02},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 3
---
data: {source: ising, L: 64, T: {from: 2.255, to: 2.355, step: 0.02},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 4500}
training: {test: 0.2, epochs: 64, keep_epoch: last}
seeds: 3
