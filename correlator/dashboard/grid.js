// Environments against checks. A check with an open incident shows that, and not its last finding.

import {el, link, note, section} from "./dom.js";
import {stateBadge} from "./environment.js";

const symbols = {leak: "✕", claimed: "✕", unreachable: "✕", blocked: "–", allowed: "○",
  tolerated: "~", waived: "w", intercepted: "!", untested: "?", unknown: "?"};
const legend = [["leak", "leak, claimed or unreachable"], ["intercepted", "intercepted"], ["unknown", "untested or unknown"],
  ["tolerated", "tolerated"], ["waived", "waived"], ["blocked", "blocked"], ["allowed", "allowed"]];

// By the id of each check.
function cellsOf(one, incidents) {
  const isCutOff = incidents.length < one.open_incidents;
  const cells = new Map(Object.entries(one.findings).map(([id, finding]) => [id,
    isCutOff && (finding === "blocked" || finding === "allowed")
      ? {finding: "unknown", words: `${finding} in the last probe, but not all of this environment's incidents are shown`}
      : {finding, words: finding}]));
  for (const {id, check, finding} of incidents) {
    if (check) cells.set(check, {finding, words: `${finding}, incident #${id}`, href: `#/incidents/${id}`});
  }
  return cells;
}

function cell(id, {finding, words, href} = {}) {
  const attributes = {title: `${id}: ${words}`, "aria-label": words, ...href ? {href, tabindex: -1} : {role: "img"}};
  return el("td", {"data-key": id}, finding && el(`${href ? "a" : "span"}.mark.${finding}`, attributes, symbols[finding] ?? "?"));
}

export function grid(environments, incidentsOf) {
  const rows = environments.map((one) => [one, cellsOf(one, incidentsOf(one))]).filter(([, cells]) => cells.size > 0);
  // Those with an incident come first, or a narrow window would hide them.
  const all = rows.flatMap(([, cells]) => [...cells]);
  const ids = [...new Set([...all.filter(([, {href}]) => href), ...all].map(([id]) => id))];
  const heading = (one) => el("th", {scope: "row", title: one.name}, el("div", stateBadge(one),
    link(one.probed_run ? `runs/${one.probed_run}` : `environments/${one.name}`, one.name)));
  return rows.length > 0 && section("Checks", note("Each environment's open incidents, and otherwise what its last probe found."),
    el("div.card.scroll", {tabindex: 0, role: "group", "aria-label": "Environments against checks"}, el("table.grid",
      el("thead", el("tr", el("td"), ids.map((id) => el("th", {scope: "col", "data-key": id}, el("span", {title: id}, id))))),
      el("tbody", {"data-live": ""}, rows.map(([one, cells]) =>
        el("tr", {"data-key": one.name}, heading(one), ids.map((id) => cell(id, cells.get(id)))))))),
    el("p.legend", legend.map(([finding, words]) => el("span", el(`span.mark.${finding}`, symbols[finding]), words))));
}
