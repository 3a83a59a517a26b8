# What the simulator offers, as the text of its fields. Start angles are in degrees.
- title: Released from 18°
  model: chain
  fields: {start.theta: "0, 0, 18"}
- title: Released from 45°
  model: chain
  fields: {start.theta: "0, 0, 45"}
- title: Mode 1, all together
  model: chain
  fields: {start.theta: "10, 10, 10"}
- title: Mode 2, ends opposed
  model: chain
  fields: {start.theta: "10, 0, -10"}
- title: Mode 3, middle against ends
  model: chain
  fields: {start.theta: "5, -10, 5"}

- title: Running orbit of two tumbles
  model: pair
  fields: {parameters.I: "0.8", parameters.Ic: "0.1 * k * pi", start.omega: "2, 0", duration: "100"}
- title: A tumble, then rest
  model: pair
  fields: {parameters.I: "0.58", parameters.Ic: "0.3 * k * pi", start.omega: "2, 2", duration: "60"}

# At this k the lower spring mode is twice as fast as the lower swing mode.
- title: 2:1 resonance, bounce to swing
  model: elastic
  fields: {parameters.k: "45.38103", start.stretch: "0.2, 0.1236", start.swing: "1, 1.3", duration: "60"}
# The ratios are those of the modes at the default parameters.
- title: Swing mode 1, together
  model: elastic
  fields: {start.swing: "3, 3.911", duration: "20"}
- title: Swing mode 2, opposed
  model: elastic
  fields: {start.swing: "2, -4.588", duration: "20"}
- title: Spring mode 1, together
  model: elastic
  fields: {start.stretch: "0.5, 0.309", duration: "20"}
- title: Spring mode 2, opposed
  model: elastic
  fields: {start.stretch: "0.3, -0.4854", duration: "20"}
- title: Chaos
  model: elastic
  fields: {start.r: "1", start.theta: "180 / pi", start.r_dot: "1", start.omega: "1", duration: "40"}
