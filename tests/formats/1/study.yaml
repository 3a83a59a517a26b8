format: 1
title: A small study kept from format 1
model: chain
axes:
  k: {from: 0.5, to: 8, count: 16}
  amplitude: {from: 6, to: 48, step: 6, units: deg}
start:
  theta: {3: amplitude}
solver: {step: 0.0005}
measure: [final_state, linear_error, transfer]
