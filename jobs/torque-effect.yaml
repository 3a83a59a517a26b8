# A constant torque on the released pendulum moves its rest position away from the vertical, about which
# the linear model is made. The valid region tilts: it follows the starts near that new rest position.
title: The small-angle model under a constant torque
model: chain
axes:
  tau: {from: -15, to: 15, count: 192, units: N m, long_name: torque on pendulum 3}
  amplitude: {from: -45, to: 45, count: 192, units: deg, long_name: release angle}
parameters:
  torque: {3: tau}
start:
  theta: {3: amplitude}
duration: 20
solver: {method: fastest}
measure:
  linear_error: {tol_rel: 0.1}
