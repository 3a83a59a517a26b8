// The form for one run of any model. Its fields come from `pendsweep describe`.

import { ask } from "./api.js";
import { byId, comparisonChoices, element, fillSelect, labelOf } from "./dom.js";

function field(name, setting, choices = setting.words?.map((word) => [word, word])) {
  const input = element(choices ? "select" : "input", { name });
  if (choices) fillSelect(input, choices, setting.default);
  else input.placeholder = setting.default ?? "";
  const caption = element("span", {}, element("b", {}, labelOf(setting)), setting.meaning);
  return element("label", { title: setting.allowed ?? "" }, caption, input);
}

export class Simulator {
  constructor(models, presets, motion) {
    Object.assign(this, { models, presets, motion, form: byId("simulator-panel") });
    fillSelect(byId("model"), models.map(({ name }) => [name, name]));
    byId("model").onchange = () => {
      this.listPresets();
      this.open();
    };
    byId("preset").onchange = () => {
      this.buildFields();
      this.open();
    };
    this.form.oninput = ({ target }) => {
      if (target.name) byId("preset").value = "";
    };
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.open();
    };
    this.listPresets();
  }

  listPresets() {
    const own = this.presets.filter((preset) => preset.model === byId("model").value);
    fillSelect(byId("preset"), [...own.map(({ title }) => [title, title]), ["", "Your own values"]]);
    this.buildFields();
  }

  buildFields() {
    const model = this.models.find(({ name }) => name === byId("model").value);
    const fieldsOf = (group) => model[group].map((setting) => field(`${group}.${setting.name}`, setting));
    const laws = comparisonChoices(model);
    const units = model.name === "pair" ? "" : "s";
    const duration = { name: "duration", units, meaning: "", default: model.duration };
    byId("model-summary").textContent = `${model.summary[0].toUpperCase()}${model.summary.slice(1)}.`;
    byId("parameter-fields").replaceChildren(...fieldsOf("parameters"));
    byId("start-fields").replaceChildren(...fieldsOf("start"));
    byId("run-fields").replaceChildren(field("duration", duration));
    if (laws.length) byId("run-fields").append(field("compare", { name: "compare with", meaning: "" }, laws));
    const preset = this.presets.find(({ title }) => title === byId("preset").value);
    for (const [name, text] of Object.entries(preset?.fields ?? {})) this.form.elements[name].value = text;
  }

  open() {
    const { compare = "", ...fields } = Object.fromEntries(new FormData(this.form));
    const question = { model: byId("model").value, fields, compare };
    const caption = byId("preset").selectedOptions[0].text;
    this.motion.load(async () => {
      for (const input of this.form.elements) input.removeAttribute("aria-invalid");
      try {
        return { ...(await ask("simulate", question)), caption };
      } catch (error) {
        this.form.elements[error.field]?.setAttribute("aria-invalid", "true");
        throw error;
      }
    });
  }
}
