# How long the energy of pendulum 3 takes to reach pendulum 1. A wide swing is slower than its neighbours'
# small ones, and past an edge (53 degrees at k = 0.5, 75 at k = 1) it keeps its energy: self-trapping.
title: Energy transfer along the chain, and self-trapping
model: chain
axes:
  k: {from: 0.4, to: 3, count: 160}
  amplitude: {from: 1, to: 150, count: 160, units: deg, long_name: release angle}
start:
  theta: {3: amplitude}
duration: 150
# Wide swings can be chaotic, and then no step meets a tolerance; a fixed step gives every point a value.
solver: {method: fastest, step: 0.05}
measure:
  transfer: {source: 3, target: 1}
