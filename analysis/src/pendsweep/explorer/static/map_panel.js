// The map's controls: which variable and slice to show, and which point to trace.

import { ask, latestOnly } from "./api.js";
import { byId, comparisonChoices, element, fillSelect, readable, rounded, showMessage } from "./dom.js";
import { MapPlot } from "./map_plot.js";

const ATTRACTOR = "attractor";
const named = (names) => names.map((name) => [name, name]);

export class MapPanel {
  constructor(map, model, motion) {
    Object.assign(this, { map, motion, enqueue: latestOnly(), ranges: {}, isSliceStale: true });
    // The chosen index along every dimension; along the axes it is the point that is traced.
    const middle = ([name, { size }]) => [name, map.axes.includes(name) ? Math.floor(size / 2) : 0];
    this.at = Object.fromEntries(Object.entries(map.dimensions).map(middle));
    this.plot = new MapPlot(byId("map"), map.dimensions, {
      onPick: (indices) => this.move(indices),
      onZoom: (ranges) => this.reslice(ranges),
    });

    const laws = comparisonChoices(model);
    fillSelect(byId("point-compare"), laws);
    byId("point-compare-field").hidden = !laws.length;
    fillSelect(byId("point-map"), [["first", "the first"], ["second", map.minus ?? ""]]);
    byId("point-map-field").hidden = !map.minus;
    byId("point-reduced-field").hidden = !map.reduced;
    if (map.reduced) {
      byId("point-reduced-field").firstChild.textContent = `${map.reduced.name} (${map.reduced.hint})`;
      byId("point-reduced").placeholder = map.reduced.first;
    }
    byId("study").textContent = map.study;
    fillSelect(byId("variable"), map.variables.map(({ name, meaning }) => [name, `${name}: ${meaning}`]));
    byId("variable").onchange = () => this.changeView(() => this.listDimensions());
    byId("across").onchange = () => this.changeView(() => this.listUp());
    byId("up").onchange = () => this.changeView(() => this.buildSliders());
    byId("reload").onclick = () => this.reslice({});
    byId("event").onchange = byId("point-compare").onchange = byId("point-map").onchange = () => this.trace();
    byId("point-options").onsubmit = (event) => {
      event.preventDefault();
      this.trace();
    };
    this.listDimensions();
  }

  get variable() {
    return this.map.variables.find(({ name }) => name === byId("variable").value);
  }

  get shown() {
    return [byId("across").value, byId("up").value].filter(Boolean);
  }

  // The axes come first, since a picture over them is what most variables call for.
  get dimensions() {
    const own = this.variable.dimensions;
    return [...this.map.axes, ...own.filter((name) => !this.map.axes.includes(name)).reverse()];
  }

  listDimensions() {
    const before = byId("across").value;
    const { dimensions } = this;
    fillSelect(byId("across"), named(dimensions), dimensions.includes(before) ? before : dimensions[0]);
    this.listUp();
  }

  listUp() {
    const others = this.dimensions.filter((name) => name !== byId("across").value);
    const usual = others.find((name) => this.map.axes.includes(name)) ?? "";
    const before = byId("up").value;
    fillSelect(byId("up"), [...named(others), ["", "(a line)"]], others.includes(before) ? before : usual);
    this.buildSliders();
  }

  buildSliders() {
    const slider = (name) => {
      const input = element("input", { type: "range", name, max: this.map.dimensions[name].size - 1 });
      input.value = this.at[name];
      input.disabled = input.max === "0";
      input.oninput = () => {
        this.isSliceStale = true;
        this.move({ [name]: input.valueAsNumber });
      };
      return element("label", {}, element("span", {}, name), input);
    };
    const others = this.dimensions.filter((name) => !this.shown.includes(name));
    byId("sliders").replaceChildren(...others.map(slider));
  }

  changeView(rebuildControls) {
    rebuildControls();
    this.reslice(Object.fromEntries(Object.entries(this.ranges).filter(([name]) => this.shown.includes(name))));
  }

  reslice(ranges) {
    Object.assign(this, { ranges, isSliceStale: true });
    this.enqueue(() => this.refresh());
  }

  move(indices) {
    Object.assign(this.at, indices);
    this.isTraceStale ||= Object.keys(indices).some((name) => this.map.dimensions[name].of_grid);
    this.enqueue(() => this.refresh());
  }

  open() {
    this.isTraceStale = true;
    this.enqueue(() => this.refresh());
  }

  async refresh() {
    byId("map-panel").ariaBusy = true;
    try {
      if (this.isSliceStale) await this.showSlice();
      await this.showPoint();
      showMessage("map-error", "");
    } catch (error) {
      showMessage("map-error", error.message);
      return;
    } finally {
      byId("map-panel").ariaBusy = false;
    }
    if (this.isTraceStale && !byId("map-panel").hidden) this.trace();
  }

  async showSlice() {
    const { variable, ranges } = this;
    const [across, up] = this.shown;
    this.isSliceStale = false;
    byId("map").hidden = !across;
    byId("map-note").textContent = "This map is a single point.";
    if (!across) return;
    const slice = await ask("slice", { variable: variable.name, across, up, at: this.at, ranges });
    await this.plot.show(variable, slice, ranges);
    const strides = [slice.across, slice.up].filter((side) => side?.stride > 1);
    byId("map-note").textContent = [
      "Click a point to see its motion. Drag to zoom; double-click to zoom out.",
      ...strides.map(({ name, stride }) => `One value of ${name} in ${stride} is drawn; zoom in for more.`),
      slice.pending ? `${Math.ceil(100 * slice.pending)} % of this view is not computed yet.` : "",
    ].join(" ");
  }

  async showPoint() {
    const { coordinates, values, events, attractors } = await ask("point", { at: this.at });
    const withUnits = (text, { units }) => (text === "none" ? text : `${text} ${readable(units)}`.trim());
    const describe = (name) => `${name} = ${withUnits(rounded(coordinates[name]), this.map.dimensions[name])}`;
    const carries = "direction" in coordinates && !this.map.axes.includes("direction");
    const way = carries ? [coordinates.direction ? "backwards" : "forwards"] : [];
    this.caption = [...this.map.axes.map(describe), ...way].join(", ") || this.map.title;
    for (const input of byId("sliders").querySelectorAll("input")) {
      const { name, previousSibling: label } = input;
      label.textContent = carries && name === "direction" ? `direction: ${way}` : describe(name);
    }
    const entry = (value) => [
      element("dt", { title: value.meaning }, value.name),
      element("dd", {}, withUnits(value.text, value)),
    ];
    byId("point-values").replaceChildren(...values.flatMap(entry));
    const orbits = [
      ["", "from the start"],
      ...attractors.map(({ number, text }) => [`${ATTRACTOR}${number ?? ""}`, text]),
      ...events.map(({ number, text }) => [number, text]),
    ];
    // Events and lists differ from point to point, but each point has one settled motion.
    const before = byId("event").value;
    fillSelect(byId("event"), orbits, this.isTraceStale && before !== ATTRACTOR ? "" : before);
    byId("event-field").hidden = orbits.length === 1;
    if (this.plot.slice && !byId("map").hidden) await this.plot.mark(coordinates);
  }

  trace() {
    this.isTraceStale = false;
    const chosen = byId("event").value;
    const entry = chosen.startsWith(ATTRACTOR) ? chosen.slice(ATTRACTOR.length) : null;
    const event = entry === null ? chosen : "";
    const question = {
      at: { ...this.at },
      compare: chosen ? "" : byId("point-compare").value,
      attractor: entry === null ? null : { number: entry ? Number(entry) : null },
      reduced: byId("point-reduced").value,
      map: byId("point-map").value,
      duration: event ? "" : byId("point-duration").value,
      event: event ? Number(event) : null,
    };
    const { reduced } = this.map;
    const place = reduced ? `${this.caption}, ${reduced.name} = ${question.reduced || reduced.first}` : this.caption;
    const caption = chosen ? `${place}: ${byId("event").selectedOptions[0].text}` : place;
    byId("point-duration").disabled = Boolean(event);
    this.motion.load(async () => ({ ...(await ask("trace", question)), caption }));
  }
}
