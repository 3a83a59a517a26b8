// Starts the page and switches between the map and the simulator.

import { ask } from "./api.js";
import { byId, showMessage } from "./dom.js";
import { MapPanel } from "./map_panel.js";
import { MotionView } from "./motion.js";
import { Simulator } from "./simulator.js";

async function start() {
  const { models, presets, map } = await ask("setup");
  const motion = new MotionView();
  const panels = { simulator: new Simulator(models, presets, motion) };
  if (map) panels.map = new MapPanel(map, models.find((model) => model.name === map.model), motion);

  function open(chosen) {
    for (const name of Object.keys(panels)) {
      byId(`${name}-panel`).hidden = name !== chosen;
      byId(`${name}-tab`).setAttribute("aria-pressed", name === chosen);
    }
    byId("title").textContent = chosen === "map" ? map.title : "Simulator";
    panels[chosen].open();
  }

  for (const name of Object.keys(panels)) byId(`${name}-tab`).onclick = () => open(name);
  byId("tabs").hidden = !map;
  document.querySelector("main").hidden = false;
  open(map ? "map" : "simulator");
}

// After a restart the address differs only in its token, which by itself does not load the page again.
addEventListener("hashchange", () => location.reload());
start().catch((error) => showMessage("page-error", error.message));
