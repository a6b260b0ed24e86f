# Tc, nu, eta and the scaling dimensions of the square Ising model, from samples alone; see docs/exponents.md.
# Each size's range of T shrinks as its curve steepens, and none is centred on the known Tc.
name: ising_exponents
data: {source: ising, L: 8, T: {from: 2.12, to: 2.48, step: 0.06}, split: slices, N: 20000000}
estimator: {method: modes}
---
data: {source: ising, L: 12, T: {from: 2.17, to: 2.41, step: 0.04}, split: slices, N: 20000000}
estimator: {method: modes}
---
data: {source: ising, L: 16, T: {from: 2.19, to: 2.37, step: 0.03}, split: slices, N: 20000000}
estimator: {method: modes}
---
data: {source: ising, L: 24, T: {from: 2.22, to: 2.34, step: 0.02}, split: slices, N: 20000000}
estimator: {method: modes}
---
data: {source: ising, L: 32, T: {from: 2.23, to: 2.32, step: 0.015}, split: slices, N: 20000000}
estimator: {method: modes}
---
data: {source: ising, L: 64, T: {from: 2.252, to: 2.294, step: 0.007}, split: slices, N: 10000000}
estimator: {method: modes}
