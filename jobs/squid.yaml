# The pair as a DC SQUID: I is the bias current, mean_omega the voltage, and Ic = 2 pi k flux. The bias is
# swept up and down at each flux. `pendsweep-plot squid.nc --at flux=0.5` draws one current-voltage curve.
title: Current and voltage of a DC SQUID
model: pair
axes:
  flux: {from: -1, to: 1, count: 160, long_name: applied flux in flux quanta}
  I: {from: 0, to: 1.5, count: 200, long_name: bias current}
parameters: {k: 0.5, damping: 0.7, Ic: 2 * pi * k * flux}
carry: I
solver: {method: fastest}
measure: [attractor]
