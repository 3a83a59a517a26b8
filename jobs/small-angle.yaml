# The quick start. Three pendulums are joined by springs, and the third is let go from an angle.
# How far does the linear (small-angle) model stray in 20 s? The picture marks the 10 % boundary.
title: Where the small-angle model holds
model: chain
axes:
  k: {from: 0.5, to: 10, count: 256}
  amplitude: {from: 1, to: 60, count: 256, units: deg, long_name: release angle}
parameters: {n: 3, spring: vector}
start:
  theta: [0, 0, amplitude]
duration: 20
solver: {method: rk4, step: 0.01}
measure:
  linear_error: {tol_rel: 0.1}
