// Every page is built here. A string only ever becomes a text node, and never shows a token.

const token = /c1[a-z2-7]{48}/gi;

export const scrub = (text, mask = "<token>") => String(text).replace(token, mask);

// el("td.number", {title: "..."}, child, ...). Children that are null or false are left out.
export function el(description, ...rest) {
  const [tag, ...classes] = description.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== false) node.setAttribute(name, scrub(value));
  }
  for (const child of rest.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child !== null && child !== undefined && child !== false) node.append(scrub(child));
  }
  return node;
}

export const link = (path, ...children) => el("a", {href: `#/${path}`}, ...children);
export const runLink = (run, ...children) =>
  link(`runs/${encodeURIComponent(run)}`, children.length > 0 ? children : el("code", run));
export const environmentLink = (name) => link(`environments/${encodeURIComponent(name)}`, name);

export const grade = (verdict) => (verdict ?? "open").toLowerCase();
export const badge = (verdict) => el(`span.badge.${grade(verdict)}`, verdict ?? "OPEN");
export const tag = (kind, text) => el(`span.tag.${kind}`, text);
export const note = (...children) => el("p.note", ...children);
export const section = (title, ...children) => el("section", el("h2", title), ...children);

// On a phone each row becomes a block, in which a cell shows its heading.
export function table(headings, rows, rowClass = () => "") {
  const body = rows.map((cells, index) =>
    el(`tr.${rowClass(index)}`,
      cells.map((cell, column) => el("td", {"data-heading": headings[column]}, el("div", cell)))));
  const head = el("tr", headings.map((heading) => el("th", {scope: "col"}, heading)));
  return el("div.card", el("table.list", el("thead", head), el("tbody", body)));
}

export const facts = (pairs) =>
  el("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) =>
    el("div", el("dt", name), el("dd", value))));

export const clock = (time) => `${time.slice(11, 23)}Z`;
export const stamp = (time) => `${time.slice(0, 10)} ${time.slice(11, 19)}Z`;

function relative(time) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, length] = [["day", 86400], ["hour", 3600], ["minute", 60]]
    .find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(Math.round(seconds / length), unit)
    : seconds > 5 ? "within a minute" : "just now";
}

export const ago = (time) =>
  time && el("time", {datetime: time, title: stamp(time)}, relative(time));

export function refreshTimes() {
  for (const node of document.querySelectorAll("time")) node.textContent = relative(node.dateTime);
}

export const count = (number) => number.toLocaleString("en");
