// Every page is built here. A string only ever becomes a text node, and never shows a token or a
// control character.

import {queryText} from "./api.js";

const token = /c1[a-z2-7]{48}/gi;

// All but a line's end. Joiners are not among them: scripts and emoji need those.
const control = /(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;
const escaped = (character) =>
  [...new TextEncoder().encode(character)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");

export const maskTokens = (text, mask) => text.replace(token, mask);
export const scrub = (text) => maskTokens(String(text), "<token>").replace(control, escaped);

// el("td.number", {title: "..."}, child, ...). Children that are null or false are left out.
// patch.js says what "data-key" and "data-live" do.
export function el(description, ...rest) {
  const [tag, ...classes] = description.split(".");
  const node = document.createElement(tag);
  if (classes.length > 0) node.classList.add(...classes.filter(Boolean));
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[`on${name}`] = value;
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, scrub(value));
  }
  for (const child of rest.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child !== null && child !== undefined && child !== false) node.append(scrub(child));
  }
  return node;
}

export function address(path, query) {
  const text = queryText(query);
  return text ? `${path}?${text}` : path;
}

export const link = (path, ...children) => el("a", {href: `#/${path}`}, ...children);
export const runLink = (run, ...children) =>
  link(`runs/${encodeURIComponent(run)}`, children.length > 0 ? children : el("code", run));
export const environmentLink = (name) => link(`environments/${encodeURIComponent(name)}`, name);

export const grade = (verdict) => (verdict ?? "open").toLowerCase();
export const badge = (verdict) => el(`span.badge.${grade(verdict)}`, verdict ?? "OPEN");
export const tag = (kind, text, title) => el(`span.tag.${kind}`, {title}, text);
export const note = (...children) => el("p.note", ...children);
export const nothing = (...children) => el("p.card.padded", ...children);
export const section = (title, ...children) => el("section", {"data-key": title}, el("h2", title), ...children);

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
export const joined = (items, between = ", ") => items.flatMap((item, index) => index > 0 ? [between, item] : [item]);

// The server writes commands between backticks.
export const withCode = (text) => text.split("`").map((piece, index) => index % 2 === 1 ? el("code", piece) : piece);

// With a capital, unless it starts with the id of a check.
export const sentence = (text) => withCode(text.replace(/^[a-z](?=[a-z']* )/, (letter) => letter.toUpperCase()));

// So that no cell can squeeze another, a short one never wraps and a long one has a least width.
function cell(heading, content) {
  const inner = el("div", content);
  inner.className = inner.textContent.length <= 16 ? "short" : "long";
  return el("td", {"data-heading": heading}, inner);
}

// A row for each item, of which `key` gives the identity. `live` names the items of a list whose
// rows must not move while it is read. On a phone a row is a block, and a cell shows its heading.
export function table(headings, items, {cells, key, live, kind = "", rowKind = () => ""}) {
  const rows = items.map((item) => el(`tr.${rowKind(item)}`, {"data-key": key?.(item)},
    cells(item).map((content, column) => cell(headings[column], content))));
  const head = el("tr", headings.map((heading) => el("th", {scope: "col"}, heading)));
  return el("div.card.scroll", {"data-key": headings.join()},
    el(`table.list.${kind}`, el("thead", head), el("tbody", {"data-live": live}, rows)));
}

export const facts = (pairs) =>
  el("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) =>
    el("div", {"data-key": name}, el("dt", name), el("dd", value))));
