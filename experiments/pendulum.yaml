# Films of a single and a double pendulum. The paper: dimensions 2 and 4. Each document holds out 100 trajectories,
# which is 5,700 rows, and trains for the same number of steps.
# For a laptop: --set pixels=16 --set trajectories=110 --set test=570 --set epochs=30 --set stop_fraction=0.9,1 --set seeds=2
name: pendulum
analysis:
  against: [trajectories, stop_fraction]
---
data: {source: pendulum, pendulum: [single, double], trajectories: 1100}
training: {epochs: 200, test: 5700, stop_fraction: [0.8, 0.9, 0.95, 1]}
seeds: 10
---
data: {source: pendulum, pendulum: [single, double], trajectories: 600}
training: {epochs: 400, test: 5700, stop_fraction: [0.8, 0.9, 0.95, 1]}
seeds: 10
---
data: {source: pendulum, pendulum: [single, double], trajectories: 300}
training: {epochs: 1000, test: 5700, stop_fraction: [0.8, 0.9, 0.95, 1]}
seeds: 10
---
data: {source: pendulum, pendulum: [single, double], trajectories: 200}
training: {epochs: 2000, test: 5700, stop_fraction: [0.8, 0.9, 0.95, 1]}
seeds: 10
