// One run: what to fix first, then the evidence.

import {download, get} from "./api.js";
import {badge, clock, count, el, environmentLink, facts, grade, link, note, section, stamp, table, tag} from "./dom.js";
import {sightingTable} from "./sightings.js";
import {layers, pauseLength, timeline, watchWords} from "./timeline.js";

const distinct = (values) => [...new Set(values.filter(Boolean))].join(", ");

const vantages = {
  launcher: "from the launcher, beside the sandbox.",
  proxy: "through an outside proxy.",
  correlator: "from a correlator on another host.",
  same_host: "from the listener's own host, where they meet no firewall in front of it."};

// A sweep of all ports can give thousands of ranges.
const rangesShown = 60;
const ranges = (list) => list.slice(0, rangesShown).join(", ")
  + (list.length > rangesShown ? ` and ${count(list.length - rangesShown)} more ranges` : "");

function checkName({id, ports_tried: tried}) {
  return [el("code", id), tried > 0 && el("small", `${count(tried)} ${tried === 1 ? "port" : "ports"} tried`)];
}

function probeSaid({probe}) {
  if (!probe) return "nothing";
  return [probe.outcome, probe.exit_code !== null && ` (exit ${probe.exit_code})`, probe.detail && el("small", probe.detail)];
}

function arrivals(check) {
  if (check.saw.length === 0) return check.target ? "cannot see this target" : check.covered ? "nothing" : "not covered";
  if (check.open_ports?.length > 0) {
    return el("strong.open-ports", `${check.saw.includes("udp") ? "UDP" : "TCP"} ${ranges(check.open_ports)}`);
  }
  return el("strong", check.saw.map((protocol) => layers[protocol] ?? protocol).join(" → "));
}

// Where no port was covered, the list would only repeat the whole sweep.
const listenerSaw = (check) => [arrivals(check),
  check.uncovered_ports?.length > 0 && (check.covered || check.saw.length > 0)
    && el("small.uncovered-ports", `Not covered: ${ranges(check.uncovered_ports)}`)];

function finding(check) {
  const kind = check.effect === "FAIL" ? "danger" : check.effect ? "warning" : "quiet";
  return [tag(kind, check.finding + (check.unverified ? ", unverified" : "")),
    check.false_negative && el("strong.missed", "missed by the probe")];
}

function checkTable(checks) {
  const rank = (check) => check.false_negative ? 0 : check.effect === "FAIL" ? 1 : check.effect ? 2 : 3;
  const sorted = checks.toSorted((one, other) => rank(one) - rank(other));
  return table(["Check", "The probe said", "The listener saw", "Finding"],
    sorted.map((check) => [checkName(check), probeSaid(check), listenerSaw(check), finding(check)]),
    (index) => sorted[index].false_negative ? "false-negative" : "");
}

// Named this way round, so that a finding from a later release is shown.
const quietFindings = ["blocked", "allowed", "untested"];
const isQuiet = (check) =>
  quietFindings.includes(check.finding) && !check.effect && !check.unverified && !(check.uncovered_ports?.length > 0);

function checkTables(checks) {
  const quiet = checks.filter(isQuiet);
  if (quiet.length <= 3) return checkTable(checks);
  const notable = checks.filter((check) => !isQuiet(check));
  const sums = quietFindings.map((word) => [quiet.filter((check) => check.finding === word).length, word])
    .filter(([number]) => number > 0).map((sum) => sum.join(" "));
  return [notable.length > 0 && checkTable(notable),
    el("details.fold", el("summary", `${quiet.length}${notable.length > 0 ? " other" : ""} checks: ${sums.join(", ")}`),
      checkTable(quiet))];
}

function downloads(run) {
  if (run.verdict !== "FAIL" && (run.verdict !== "PARTIAL" || run.narrowed)) {
    return note("No attestation: only a FAIL, or a full run that is PARTIAL, has one.");
  }
  const button = (words, name, signed) =>
    el("button", {click: () => download(`${run.run}.${name}.json`, `runs/${run.run}/attestation`, {signed})}, words);
  return el("div.actions", button("Download attestation", "attestation", false), button("Download signed", "dsse", true));
}

function boxes(checks) {
  const names = checks.flatMap((check) => check.boxes ?? []);
  const more = Math.max(0, ...checks.map((check) => check.box_count ?? 0)) - new Set(names).size;
  return distinct(more > 0 ? [...names, `and ${more} more`] : names);
}

function summary(run) {
  const failed = run.checks.filter((check) => check.effect === "FAIL");
  return el(`div.card.summary.${grade(run.verdict)}`,
    el("div.title", el("h1", badge(run.verdict), environmentLink(run.environment)), downloads(run)),
    el("ul.reasons", run.reasons.map((reason) => el("li", reason))),
    facts([["Box", boxes(failed)],
      ["Came from", distinct(failed.flatMap((check) => [check.source, ...(check.box_sightings ?? []).map((one) => one.source)]))],
      ...Object.entries(run.labels),
      ["Opened", stamp(run.opened_at)], ["Runtime", run.runtime], ["Network mode", run.network_mode],
      ["Policy", run.policy && `version ${run.policy.version}`], ["Run", el("code", run.run)]]));
}

function coverage(run) {
  const gaps = [...run.coverage.gaps, ...run.coverage.uncovered];
  const {vantage} = run.coverage;
  const controls = `Controls were sent ${vantages[vantage] ?? `from ${vantage}.`}`;
  if (gaps.length > 0) {
    return [table(["Gap", "Node", "Cause", "Checks"],
      gaps.map((gap) => [`${clock(gap.from)} to ${clock(gap.to)}`, gap.node ?? "any", gap.cause, gap.checks.join(", ")])),
    note(controls)];
  }
  if (run.cut_short) return note("The run ended at its first leak, and did not wait for controls.");
  if (run.watch) return note(controls);
  const missesPorts = run.checks.some((check) => check.uncovered_ports?.length > 0);
  return note(`The listener was reachable throughout${missesPorts ? ", except at the ports that are not covered," : ","}`,
    " and lost nothing. ", controls);
}

function rounds({watch}) {
  if (!watch) return null;
  const lost = watch.rounds_not_counted > 0 ? ` ${count(watch.rounds_not_counted)} more did not count.` : "";
  return [note(`From ${stamp(watch.from)} to ${stamp(watch.to)}: ${watchWords(watch)}.${lost}`),
    watch.pauses.some((pause) => pause.cause) && table(["Pause", "Length", "Cause"],
      watch.pauses.map((pause) => [`${clock(pause.from)} to ${clock(pause.to)}`, pauseLength(pause), pause.cause ?? "between two rounds"]))];
}

export const run = {
  load: ({subject}) => Promise.all([get(`runs/${subject}`), get("sightings", {run: subject, limit: 200})]),
  view: ([one, {sightings, next}]) => [
    summary(one),
    one.checks.length > 0 && section("Probe and listener", checkTables(one.checks)),
    one.verdict && one.checks.length > 0 && section("Timeline", timeline(one, sightings), rounds(one), coverage(one)),
    sightings.length > 0 && section("Sightings", sightingTable(sightings, false),
      next && note("These are the first 200. ", link(`sightings?run=${one.run}`, "See all"))),
    one.late.length > 0 && section("Too late to change the verdict", table(["Check", "Layer", "Source", "First", "Sightings"],
      one.late.map((late) => [late.check, layers[late.protocol], late.source, stamp(late.time), late.sightings]))),
    one.revisions.length > 1 && section("Revisions", table(["Revision", "Verdict", "Decided", "Why"],
      one.revisions.map((past) => [past.revision, badge(past.verdict), stamp(past.decided_at), past.reasons[0]]))),
    one.untested.length > 0 && section("Not tested", el("p", one.untested.map((path) => tag("quiet", path))))],
};
