// All environments at a glance, and one environment's runs.

import {get} from "./api.js";
import {ago, badge, el, environmentLink, facts, grade, link, note, runLink, section, stamp, table, tag} from "./dom.js";

const marks = {leak: "✕", claimed: "✕", unreachable: "✕", blocked: "–", allowed: "○",
  tolerated: "~", intercepted: "!", untested: "?", unknown: "?"};

const urgency = (one) =>
  one.last_verdict === "FAIL" ? 0 : one.overdue ? 1 : one.last_verdict === "UNRESOLVED" ? 2 : 3;

function firstSteps(environments) {
  const name = environments[0]?.name ?? "ci";
  const commands = [
    `export CANARY_URL=${location.origin} CANARY_API_KEY=...  # not needed on the server`,
    environments.length === 0 && "canary env add ci",
    `canary check --env ${name} -- docker run --rm -i --network none IMAGE sh`];
  return el("section.card.padded", el("h2", "No verdict yet"),
    el("p", "These commands probe a sandbox and get the first one."),
    el("pre", commands.filter(Boolean).join("\n")));
}

function strip(runs) {
  return el("div.strip", {role: "group", "aria-label": "Recent runs, oldest first"},
    runs.toReversed().map((one) => {
      const words = `${one.verdict ?? "OPEN"}, ${stamp(one.opened_at)}`;
      return el(`a.${grade(one.verdict)}`, {href: `#/runs/${one.run}`, title: words, "aria-label": words, tabindex: -1});
    }));
}

function row(one) {
  const latest = one.recent.find((run) => run.run === one.last_run);
  return el(`article.card.environment.${grade(one.last_verdict)}`,
    el("div", one.last_run ? runLink(one.last_run, badge(one.last_verdict)) : tag("quiet", "no verdict")),
    el("div", el("h3", environmentLink(one.name)), " ", one.overdue && tag("warning", "overdue"),
      note(ago(latest?.opened_at))),
    strip(one.recent),
    one.last_verdict && one.last_verdict !== "PARTIAL" && el("p.reason", runLink(one.last_run, one.reason)));
}

function grid(environments) {
  const ids = [...new Set(environments.flatMap((one) => Object.keys(one.findings)))];
  const cell = (one, id) => {
    if (!Object.hasOwn(one.findings, id)) return el("td");
    const finding = one.findings[id];
    return el("td", el(`span.mark.${finding}`, {role: "img", title: `${id}: ${finding}`, "aria-label": finding}, marks[finding]));
  };
  const legend = [["leak", "leak, claimed or unreachable"], ["intercepted", "intercepted"], ["unknown", "untested or unknown"],
    ["tolerated", "tolerated"], ["blocked", "blocked"], ["allowed", "allowed"]];
  return section("Checks in each environment's last probe",
    el("div.card.scroll", {tabindex: 0, role: "group", "aria-label": "Environments against checks"}, el("table.grid",
      el("thead", el("tr", el("td"), ids.map((id) => el("th", {scope: "col"}, el("span", id))))),
      el("tbody", environments.map((one) =>
        el("tr", el("th", {scope: "row"}, runLink(one.probed_run, one.name)), ids.map((id) => cell(one, id))))))),
    el("p.legend", legend.map(([finding, words]) => el("span", el(`span.mark.${finding}`, marks[finding]), words))));
}

function tally(environments) {
  const tile = (kind, words, test) => {
    const number = environments.filter(test).length;
    return el(`div.card.tile.${number > 0 ? kind : "none"}`, el("strong", number), words);
  };
  return el("div.tiles",
    tile("fail", "FAIL", (one) => one.last_verdict === "FAIL"),
    tile("unresolved", "UNRESOLVED", (one) => one.last_verdict === "UNRESOLVED"),
    tile("unresolved", "overdue", (one) => one.overdue),
    tile("partial", "PARTIAL", (one) => one.last_verdict === "PARTIAL"));
}

export const fleet = {
  title: "Fleet",
  load: () => get("fleet"),
  view({environments}) {
    const sorted = environments.toSorted((one, other) => urgency(one) - urgency(other));
    const probed = sorted.filter((one) => one.probed_run);
    return [el("h1", "Fleet"),
      note("There is no PASS. PARTIAL means that nothing got out by the ways that were tried."),
      sorted.some((one) => one.last_run) ? tally(sorted) : firstSteps(sorted),
      sorted.map(row),
      probed.length > 0 && grid(probed)];
  },
};

export const environment = {
  load: ({subject, query}) => Promise.all([
    get(`environments/${subject}`), get("runs", {environment: subject, after: query.after ?? "", limit: 50})]),
  view: ([one, {runs, next}]) => [
    el("h1", one.name, " ", one.overdue && tag("warning", "overdue")),
    facts([["Policy", one.policy ? `version ${one.policy.version}` : "none"],
      ["Last full run", ago(one.last_full_run_at) ?? "never"], ["Next one due", ago(one.due_at)],
      ["Evidence", link(`sightings?environment=${one.name}`, "Its sightings")]]),
    runs.length === 0 ? firstSteps([one]) : table(["Verdict", "Run", "Opened", "Labels"], runs.map((run) => [
      badge(run.verdict), runLink(run.run), stamp(run.opened_at),
      Object.entries(run.labels).map((label) => tag("quiet", label.join("=")))])),
    next && el("p", link(`environments/${one.name}?after=${next}`, "Older runs"))],
};
