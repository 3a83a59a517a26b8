# The pair as a DC SQUID, with beta_L = 1 / (pi k). Its critical current is the bias I above which no stable
# steady state is left. `threshold` finds that for each flux, to a millionth of the axis.
title: Critical current of a DC SQUID
model: pair
axes:
  beta_L: {values: [0.25, 1, 4], long_name: screening parameter}
  flux: {from: -1, to: 1, count: 201, long_name: applied flux in flux quanta}
  I: {from: 0, to: 1.1, count: 12, long_name: bias current}
parameters: {k: 1 / (pi * beta_L), Ic: 2 * pi * k * flux}
threshold: {along: I, where: stable_count == 0}
measure: [steady_states]
output: {variables: [I_threshold, threshold_status]}
