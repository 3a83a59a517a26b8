// Draws a slice of the map as a picture or a line, and reports clicks and zooming.

import { labelOf, plotText } from "./dom.js";
import { AXIS, COLOURS, FONT, INK, colourOfWord, plotConfig } from "./theme.js";

const MISSING = "#e4e7eb";

// One flat colour for each word, whatever the words' numbers are.
function wordColours(words, rows) {
  const codes = Object.keys(words).map(Number);
  const band = (i) => [i, i + 1].map((edge) => [edge / codes.length, colourOfWord(words[codes[i]], i)]);
  return {
    z: rows.map((row) => row.map((code) => (code in words ? codes.indexOf(code) : null))),
    text: rows.map((row) => row.map((code) => plotText(words[code] ?? ""))),
    hovertemplate: "%{x:.5~g}, %{y:.5~g}<br><b>%{text}</b><extra></extra>",
    zmin: -0.5,
    zmax: codes.length - 0.5,
    colorscale: codes.flatMap((_, i) => band(i)),
    colorbar: { thickness: 14, tickvals: codes.map((_, i) => i), ticktext: Object.values(words).map(plotText) },
  };
}

function picture(variable, slice) {
  const { words } = variable;
  const title = { text: plotText(labelOf(variable)), side: "right" };
  const numbers = {
    z: slice.rows,
    hovertemplate: "%{x:.5~g}, %{y:.5~g}<br><b>%{z:.5~g}</b><extra></extra>",
    colorscale: "Viridis",
    colorbar: { thickness: 14, exponentformat: "e", title },
  };
  const grid = { type: "heatmap", x: slice.across.values, y: slice.up.values, hoverongaps: true };
  return { ...grid, ...(words ? wordColours(words, slice.rows) : numbers) };
}

// A list such as a branch's steps is padded to the length of its dimension; the padding is left out.
function line({ words }, slice, dimension) {
  const [values] = slice.rows;
  const y = dimension.of_grid ? values : values.slice(0, values.findLastIndex((value) => value !== null) + 1);
  const mode = words ? "markers" : "lines+markers";
  return { x: slice.across.values, y, mode, marker: { size: 5, color: COLOURS[0] }, hoverinfo: "x+y" };
}

const axisOf = (quantity) => ({
  ...AXIS,
  title: { text: plotText(labelOf(quantity)), standoff: 8 },
  type: quantity.log ? "log" : "linear",
  minorloglabels: "complete",
  ticks: "outside",
  showgrid: false,
  zeroline: false,
  automargin: true,
});

export class MapPlot {
  constructor(node, dimensions, { onPick, onZoom }) {
    Object.assign(this, { node, dimensions, onPick, onZoom });
  }

  // `ranges` holds the zoom by dimension, in coordinates; a dimension without one is shown whole.
  async show(variable, slice, ranges) {
    const isFirst = !this.slice;
    this.slice = slice;
    const layout = {
      font: FONT,
      margin: { l: 56, r: 10, t: 30, b: 46 },
      showlegend: false,
      hovermode: slice.up ? "closest" : "x",
      plot_bgcolor: slice.up ? MISSING : "white",
      yaxis: { ...axisOf(variable), showgrid: true, exponentformat: "e" },
    };
    if (variable.words) {
      layout.yaxis.tickvals = Object.keys(variable.words).map(Number);
      layout.yaxis.ticktext = Object.values(variable.words).map(plotText);
    }
    for (const [axis, name] of this.axes()) {
      const dimension = this.dimensions[name];
      layout[axis] = axisOf(dimension);
      if (ranges[name]) layout[axis].range = dimension.log ? ranges[name].map(Math.log10) : [...ranges[name]];
    }
    const across = this.dimensions[slice.across.name];
    const drawn = slice.up ? picture(variable, slice) : line(variable, slice, across);
    await Plotly.react(this.node, [drawn], layout, plotConfig());
    if (!isFirst) return;
    this.node.on("plotly_click", ({ points }) => this.pick(points[0]));
    this.node.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range"))) this.onZoom(this.ranges());
    });
  }

  axes() {
    const { across, up } = this.slice;
    return [["xaxis", across.name], ...(up ? [["yaxis", up.name]] : [])];
  }

  ranges() {
    const zoomed = this.axes().filter(([axis]) => !this.node.layout[axis].autorange);
    return Object.fromEntries(zoomed.map(([axis, name]) => {
      const { range } = this.node.layout[axis];
      return [name, range.map((end) => (this.dimensions[name].log ? 10 ** end : end))];
    }));
  }

  pick({ x, y }) {
    const nearest = ({ name, indices, values }, wanted) => {
      const distances = values.map((value) => Math.abs(value - wanted));
      return { [name]: indices[distances.indexOf(Math.min(...distances))] };
    };
    const { across, up } = this.slice;
    this.onPick({ ...nearest(across, x), ...(up && nearest(up, y)) });
  }

  // Marks the point with these coordinates: a ring on a picture, an upright line on a curve.
  mark(coordinates) {
    const { across, up } = this.slice;
    const x = coordinates[across.name];
    const anchor = { xsizemode: "pixel", ysizemode: "pixel", xanchor: x, yanchor: coordinates[up?.name] };
    const circle = { type: "circle", ...anchor, x0: -7, x1: 7, y0: -7, y1: 7 };
    const ring = (color, width) => ({ ...circle, line: { color, width } });
    const upright = { type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color: INK, width: 1 } };
    return Plotly.relayout(this.node, { shapes: up ? [ring(INK, 4), ring("white", 2)] : [upright] });
  }
}
