# Does the critic's dimension collapse on another model than Ising's? Each size has eight temperatures inside its own
# scaling window, |L^(6/5) (T/Tc - 1)| < 3. docs/exponents.md has the answer.
name: potts_scaling
analysis:
  window: [-3, 3]
---
data: {source: potts, q: 3, L: 9, T: [0.852, 0.924, 0.966, 1.002, 1.038, 1.073, 1.116, 1.173]}
training: {patience: 10}
seeds: 3
---
data: {source: potts, q: 3, L: 13, T: [0.903, 0.949, 0.977, 1.0, 1.022, 1.045, 1.073, 1.11]}
training: {patience: 10}
seeds: 3
---
data: {source: potts, q: 3, L: 19, T: [0.937, 0.966, 0.983, 0.998, 1.012, 1.027, 1.044, 1.068]}
training: {patience: 10}
seeds: 3
---
data: {source: potts, q: 3, L: 27, T: [0.9568, 0.9759, 0.9873, 0.9969, 1.0064, 1.0159, 1.0274, 1.0426]}
training: {patience: 10}
seeds: 3
