# The same as ising_exponents.yaml, for the three-state Potts model. Its chains are slower, so it draws fewer slices.
name: potts_exponents
data: {source: potts, q: 3, L: 8, T: {from: 0.962, to: 1.046, step: 0.014}, split: slices, N: 6000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 12, T: {from: 0.975, to: 1.023, step: 0.008}, split: slices, N: 6000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 16, T: {from: 0.981, to: 1.017, step: 0.006}, split: slices, N: 6000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 24, T: {from: 0.986, to: 1.007, step: 0.0035}, split: slices, N: 6000000}
estimator: {method: modes}
---
data: {source: potts, q: 3, L: 32, T: {from: 0.989, to: 1.004, step: 0.0025}, split: slices, N: 6000000}
estimator: {method: modes}
