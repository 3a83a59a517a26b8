# The linear model's error builds up with time, so a longer run allows a smaller angle. The 10 %
# boundary shows the trade for the default chain of three pendulums.
title: How long the small-angle model holds
model: chain
axes:
  duration: {from: 2, to: 200, count: 128, scale: log}
  amplitude: {from: 1, to: 60, count: 192, units: deg, long_name: release angle}
start:
  theta: {3: amplitude}
solver: {method: fastest}
measure:
  linear_error: {tol_rel: 0.1}
