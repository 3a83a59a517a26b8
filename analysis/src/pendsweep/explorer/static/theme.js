// The look that the map, the charts and the animation share.

// Okabe and Ito's colours, which stay apart for colour-blind readers.
export const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a800", "#555555"];
export const INK = "#1f2933";
export const FONT = { family: "system-ui, sans-serif", size: 12, color: INK };
export const AXIS = { gridcolor: "#eceff3", zerolinecolor: "#d9dfe6", linecolor: "#bcc6d1", showline: true };

export const colourOf = (index) => COLOURS[index % COLOURS.length];

// The regimes have the colours that pendsweep-plot gives them.
const REGIME_COLOURS = { chaotic: "#000000", uncoupled: "#009e73", undecided: "#f3e3b5", quasiperiodic: "#56b4e9" };
export const colourOfWord = (word, index) =>
  Object.hasOwn(REGIME_COLOURS, word) ? REGIME_COLOURS[word] : colourOf(index);

// In a chain with more bodies than there are colours, neighbours share one.
export const colourOfBody = (body, { length }) =>
  colourOf(Math.round((body - 1) * Math.min(1, (COLOURS.length - 1) / (length - 1))));

// The buttons are listed so that none that links to a web service can appear.
export const plotConfig = () => ({
  responsive: true,
  displaylogo: false,
  showTips: false,
  doubleClick: "autosize",
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "autoScale2d"]],
});
