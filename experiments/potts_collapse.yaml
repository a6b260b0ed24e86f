# The design of ising_collapse.yaml on the three-state Potts model; docs/ising.md has the results. The temperatures
# come from a first sweep's Tc of 0.9955 and nu of 0.85, and use no exact value.
name: potts_collapse
analysis:
  window: [-1, 3]
---
data: {source: potts, L: 16, T: {from: 0.9795, to: 1.0755, step: 0.016},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 5
---
data: {source: potts, L: 24, T: {from: 0.9855, to: 1.0455, step: 0.01},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 5
---
data: {source: potts, L: 32, T: {from: 0.9885, to: 1.0305, step: 0.007},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 5
---
data: {source: potts, L: 48, T: {from: 0.991, to: 1.018, step: 0.0045},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 5
---
data: {source: potts, L: 64, T: {from: 0.9923, to: 1.0115, step: 0.0032},
       split: rows, gap: 0.125, reduce: boundary, symmetries: true, N: 1500}
training: {test: 0.2, epochs: 600, keep_epoch: last}
seeds: 5
