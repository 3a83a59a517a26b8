# The curve of one-tumble orbits of period 50 on stiffer springs. Each runs over 0 <= Ic <= k pi.
title: Curves of period 50 for one tumble, k = 0.3 to 0.95
model: pair
axes:
  k: [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.95]
parameters: {I: 1.5, damping: 0.5, Ic: 0.1 * k * pi}
start: {omega: 4}
measure:
  period_curve: {to: 0, max_period: 50}
