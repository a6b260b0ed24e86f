# Tc and nu of the cubic Ising model; see docs/exponents.md. A slice is a layer of L x L spins, so the gaps cross at Tc
# but are not scaling dimensions.
name: ising_3d
data: {source: ising, axes: 3, L: 4, T: {from: 4.32, to: 4.8, step: 0.08}, split: slices, N: 3000000}
estimator: {method: modes}
---
data: {source: ising, axes: 3, L: 6, T: {from: 4.41, to: 4.68, step: 0.045}, split: slices, N: 3000000}
estimator: {method: modes}
---
data: {source: ising, axes: 3, L: 8, T: {from: 4.44, to: 4.62, step: 0.03}, split: slices, N: 2000000}
estimator: {method: modes}
---
data: {source: ising, axes: 3, L: 12, T: {from: 4.475, to: 4.565, step: 0.015}, split: slices, N: 1000000}
estimator: {method: modes}
---
data: {source: ising, axes: 3, L: 16, T: {from: 4.49, to: 4.55, step: 0.01}, split: slices, N: 600000}
estimator: {method: modes}
