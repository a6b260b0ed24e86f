# The same as ising_exponents.yaml, for the three-state Potts model. Its chains are slower, so it draws fewer slices.
name: potts_exponents
data: {source: potts, q: 3, L: 8, T: {from: 0.97, to: 1.042, step: 0.012}, split: slices, N: 8000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 16, T: {from: 0.984, to: 1.014, step: 0.005}, split: slices, N: 6000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 32, T: {from: 0.99, to: 1.0032, step: 0.0022}, split: slices, N: 4000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 64, T: {from: 0.9927, to: 0.9987, step: 0.001}, split: slices, N: 2000000}
estimator: {method: modes}
