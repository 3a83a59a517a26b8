# The torques at which two steady states meet and vanish, as sheets over Ic and k. The top sheet is the
# largest mean torque that the pair can bear at rest.
title: The fold set of the steady states
model: pair
axes:
  k: {from: 0.1, to: 1, count: 96}
  c: {from: 0, to: 1, count: 128, long_name: Ic / (k pi)}
parameters: {Ic: c * k * pi}
measure:
  steady_folds: {max_folds: 16}
