# The one-tumble branch at many torque differences. Together they sweep out the surface of periods over
# both torques, and their folds and doublings trace curves in the torque plane.
title: The one-tumble surface at k = 0.1, damping 0.5
model: pair
axes:
  c: {from: 0, to: 0.99, count: 64, long_name: Ic / (k pi)}
parameters: {I: 1.05, k: 0.1, damping: 0.5, Ic: c * k * pi}
start: {omega: 4}
measure:
  branch: {vary: I, to: 0, max_period: 30}
