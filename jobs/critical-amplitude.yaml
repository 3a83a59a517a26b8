# The release angle at which the linear model's error first reaches 10 % within 20 s. Damping raises it,
# as the swing dies down before the two models drift apart. The measure finds its own start.
title: The largest angle that is linear to 10 %
model: chain
axes:
  damping: {from: 0, to: 4, count: 96}
  k: {from: 0.5, to: 10, count: 96}
duration: 20
solver: {method: fastest}
measure:
  critical_amplitude: {tol_rel: 0.1}
