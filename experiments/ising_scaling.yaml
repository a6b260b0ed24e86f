# A finite-size study that a workstation can run: about an hour of one core. Each size has eight temperatures inside
# its own scaling window, |L (T/Tc - 1)| < 3, and a ninth beyond it to bracket the information's peak.
# Large lattices have their best epoch early, so patience is halved.
name: ising_scaling
analysis:
  window: [-3, 3]
---
data: {source: ising, L: 13, T: [1.833, 2.007, 2.138, 2.269, 2.391, 2.514, 2.636, 2.758, 3.002]}
training: {patience: 10}
seeds: 5
---
data: {source: ising, L: 19, T: [1.971, 2.09, 2.18, 2.269, 2.353, 2.436, 2.52, 2.604, 2.771]}
training: {patience: 10}
seeds: 5
---
data: {source: ising, L: 27, T: [2.059, 2.143, 2.206, 2.269, 2.328, 2.387, 2.446, 2.505, 2.622]}
training: {patience: 10}
seeds: 5
---
data: {source: ising, L: 43, T: [2.137, 2.19, 2.23, 2.269, 2.306, 2.343, 2.38, 2.417, 2.491]}
training: {patience: 10}
seeds: 5
---
data: {source: ising, L: 73, T: [2.191, 2.223, 2.246, 2.269, 2.291, 2.313, 2.334, 2.356, 2.4]}
training: {patience: 10}
seeds: 5
---
data: {source: ising, L: 133, T: [2.227, 2.244, 2.256, 2.269, 2.281, 2.293, 2.305, 2.317, 2.341]}
training: {patience: 10}
seeds: 5
