// Small helpers for the page. Text enters it only as text nodes, or escaped for Plotly; never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Each choice is [value, text].
export function fillSelect(select, choices, chosen = choices[0]?.[0]) {
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
  select.value = chosen;
}

export function showMessage(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

export const rounded = (number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(5)));

// The files' "N m-1" as people write it, "N/m"; empty for a pure number.
export function readable(units) {
  if (!units || units === "1") return "";
  return units === "degree" ? "deg" : units.replace(/ (\w+)-1$/, "/$1").replace(/ (\w+)-2$/, "/$1²");
}

export const labelOf = ({ name, units }) => (readable(units) ? `${name} (${readable(units)})` : name);

// Plotly reads some HTML in labels, links included.
export const plotText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// The spring laws that a chain's motion can be compared with, the linear model first.
export function comparisonChoices(model) {
  const laws = model?.parameters.find((setting) => setting.name === "spring")?.words ?? [];
  const others = laws.filter((law) => law !== "linear").map((law) => [law, `${law} springs`]);
  return laws.length ? [["", "linear model"], ...others] : [];
}
