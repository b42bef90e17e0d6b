// Makes elements. Strings become text nodes and nothing is ever parsed, so no name can turn into markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** A function among the attributes listens to that event. Children may be nested, and empty ones are skipped. */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function refill(element, ...children) {
  element.replaceChildren();
  return filled(element, {}, children);
}

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const largest = (items, measure, least = 0) => items.reduce((most, item) => Math.max(most, measure(item)), least);

/** Leaves out the middle, since the end of a name tells more than its start. */
function shortened(text, most) {
  if (text.length <= most) return text;
  const head = Math.floor(most / 3);
  return `${text.slice(0, head)}\u2026${text.slice(head + 1 - most)}`;
}

function shapeText(shape) {
  if (!shape) return "unknown shape";
  return shape.map((size) => (size < 0 ? "?" : size)).join("\u00d7") || "scalar";
}

/** The first row holds the headings. */
function table(className, [headings, ...rows]) {
  return html("table", { class: className },
    html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading))),
    rows.map((row) => html("tr", {}, row.map((cell) => html("td", {}, cell)))));
}
