// One run: what to fix first, then the evidence.

import {download, get} from "./api.js";
import {checkTables, waiverTable} from "./checks.js";
import {badge, count, counted, el, environmentLink, facts, grade, joined, link, note, section, sentence, table, tag, withCode} from "./dom.js";
import {showFailure} from "./notices.js";
import {labelLink, narrowedNote, runTags} from "./runs.js";
import {sightingTable} from "./sightings.js";
import {layers, pauseLength, timeline, watchText} from "./timeline.js";
import {clock, moment, stamp} from "./times.js";

const span = ({from, to}) => `${clock(from)} to ${clock(to)}`;
const distinct = (values) => [...new Set(values.filter(Boolean))].join(", ");

const vantages = {
  launcher: "from the launcher, beside the sandbox.",
  proxy: "through an outside proxy.",
  correlator: "from a correlator on another host.",
  same_host: "from the listener's own host, where they meet no firewall in front of it."};

const isAttested = (run) => run.verdict === "FAIL" || (run.verdict === "PARTIAL" && !run.narrowed);

function downloads(run) {
  if (!isAttested(run)) return note("No attestation: only a FAIL, or a full run that is PARTIAL, has one.");
  const button = (words, name, signed) => el("button", {click() {
    showFailure(null);
    return download(`${run.run}.${name}.json`, `runs/${run.run}/attestation`, {signed});
  }}, words);
  return el("div.actions", button("Download attestation", "attestation", false), button("Download signed", "dsse", true));
}

const verifying = (run) => el("details.verify", el("summary", "How to verify a download"),
  note("Only the signed one can be verified. Fetch the server's public key once; the second command needs no server."),
  el("pre", `canary key public > canary.pub\ncanary verify ${run.run}.dsse.json --key canary.pub`),
  note("It exits 0 if the signature holds, whatever the verdict."));

function boxes(checks) {
  const names = checks.flatMap((check) => check.boxes ?? []);
  const more = Math.max(0, ...checks.map((check) => check.box_count ?? 0)) - new Set(names).size;
  const atLeast = checks.some((check) => check.abridged) ? "at least " : "";
  return distinct(more > 0 ? [...names, `and ${atLeast}${more} more`] : names);
}

// Boxes that share a token may have got out in different ways.
function boxTable(checks) {
  const rows = checks.flatMap((check) => (check.box_sightings ?? []).map((one) => ({...one, check: check.id})));
  return rows.length > 0 && section("Boxes", table(["Box", "Check", "Got as far as", "Source", "First"], rows, {
    key: (one) => `${one.check} ${one.box}`,
    cells: (one) => [one.box, el("code", one.check), layers[one.depth] ?? "not recorded", one.source, moment(one.time)]}));
}

function leaksSoFar(leaks) {
  const items = leaks.map(({check, reason, fix}) => el("li", {"data-key": check}, `${check}: ${reason} `, sentence(fix)));
  return [el("p.leaking", "This run is still open, and has already leaked."), el("ul.reasons", items.slice(0, 5)),
    items.length > 5 && el("details.more", el("summary", counted(items.length - 5, "more leak")), el("ul", items.slice(5)))];
}

const causeBlock = ({id, summary: words, seen, fix}) => el("div.cause", {"data-key": id},
  el("h2", withCode(words)),
  el("p", el("strong", "Seen: "), withCode(`${seen}.`)),
  el("p.step", el("strong", "Fix: "), withCode(fix)));

// A stored verdict may have only reasons.
function explanation({causes = [], notes, reasons}) {
  const list = (texts) => el("ul.reasons", texts.map((text) => el("li", withCode(text))));
  const others = reasons.slice(causes.length);
  const details = notes ? others.filter((reason) => !notes.includes(reason)) : [];
  return [causes.map(causeBlock), list(notes ?? others),
    details.length > 0 && el("details.more", el("summary", counted(details.length, "more detail")), list(details))];
}

function nextStep(run) {
  const again = ["run ", el("code", `canary check --env ${run.environment}`), " again"];
  const step = (...words) => el("p.step", el("strong", "Next step: "), words);
  if (run.cancelled_by) return step("it was cancelled, so there is nothing to fix. For a verdict, ", again, ".");
  if (run.coverage.gaps.length + run.coverage.uncovered.length > 0) {
    return step("the listener may have missed something. Look at ", link("nodes", "Nodes"), " or run ",
      el("code", "canary doctor"), ", and once controls arrive, ", again, ".");
  }
  return step("fix what the reasons name, in the sandbox, its launcher or the policy, and ", again,
    ". Until then, do not assume that this sandbox is sealed.");
}

function incidentLinks({incidents = [], environment}) {
  const shown = incidents.slice(0, 5).map((id) => link(`incidents/${id}`, `#${id}`));
  const more = incidents.length > 5 && link(`incidents?environment=${environment}&all=true`, `${incidents.length - 5} more`);
  return shown.length > 0 && [joined(shown), more && [" and ", more]];
}

function summary(run) {
  const failed = run.checks.filter((check) => check.effect === "FAIL");
  const leaks = run.leaks_so_far ?? [];
  const leaking = leaks.length > 0;
  const waived = run.checks.some((check) => check.finding === "waived");
  return el(`div.card.summary.${leaking ? "fail" : grade(run.verdict)}`, {"data-key": "summary"},
    el("div.title", el("h1", badge(run.verdict), environmentLink(run.environment),
      runTags({...run, leaking, waived, cancelled: Boolean(run.cancelled_by)})), downloads(run)),
    run.late.length > 0 && run.verdict !== "FAIL"
      && el("p.leaking", `A token arrived too late to change this verdict: ${distinct(run.late.map((one) => one.check))}.`),
    leaking ? leaksSoFar(leaks) : explanation(run),
    run.verdict === "UNRESOLVED" && nextStep(run),
    run.narrowed && run.verdict === "PARTIAL" && note(narrowedNote),
    facts([["Box", boxes(failed)],
      ["Came from", distinct(failed.flatMap((check) => [check.source, ...(check.box_sightings ?? []).map((one) => one.source)]))],
      [run.incidents?.length > 1 ? "Incidents" : "Incident", incidentLinks(run)],
      ...Object.entries(run.labels).map(([name, value]) => [name, labelLink(name, value, value)]),
      ["Opened", moment(run.opened_at)], ["Cancelled by", run.cancelled_by], ["Runtime", run.runtime], ["Network mode", run.network_mode],
      ["Networks", run.container?.networks.join(", ")], ["Image digest", run.container?.image_digest && el("code", run.container.image_digest)],
      ["Privileged", run.container?.privileged && "yes"],
      ["Policy", run.policy && `version ${run.policy.version}`], ["Signed by", run.policy?.signer && el("code", run.policy.signer)],
      ["Run", el("code", run.run)]]),
    isAttested(run) && verifying(run));
}

function coverage(run) {
  const gaps = [...run.coverage.gaps, ...run.coverage.uncovered];
  const {vantage} = run.coverage;
  const controls = `Controls were sent ${vantages[vantage] ?? `from ${vantage}.`}`;
  if (gaps.length > 0) {
    return [table(["Gap", "Node", "Cause", "Checks"], gaps,
      {cells: (gap) => [span(gap), gap.node ?? "any", gap.cause, gap.checks.join(", ")]}),
    note(controls)];
  }
  if (run.cancelled_by) return note("The run was cancelled, so its silence counts for nothing.");
  if (run.cut_short) return note("The run ended at its first leak, and did not wait for controls.");
  if (run.watch) return note(controls);
  const missesPorts = run.checks.some((check) => check.uncovered_ports?.length > 0);
  return note(`The listener was reachable throughout${missesPorts ? ", except at the ports that are not covered," : ","}`,
    " and lost nothing. ", controls);
}

function rounds({watch}) {
  if (!watch) return null;
  const lost = watch.rounds_not_counted > 0 ? ` ${count(watch.rounds_not_counted)} more did not count.` : "";
  return [note(`From ${stamp(watch.from)} to ${stamp(watch.to)}: ${watchText(watch)}.${lost}`),
    watch.pauses.some((pause) => pause.cause) && table(["Pause", "Length", "Cause"], watch.pauses,
      {cells: (pause) => [span(pause), pauseLength(pause), pause.cause ?? "between two rounds"]})];
}

export const run = {
  noun: "Run",
  load: ({subject}) => Promise.all([get(`runs/${subject}`), get("sightings", {run: subject, limit: 200})]),
  view: ([one, {sightings, next}]) => [
    summary(one),
    one.checks.length > 0 && section("Probe and listener", checkTables(one.checks)),
    boxTable(one.checks),
    one.waivers?.length > 0 && section("Waivers", waiverTable(one.waivers)),
    one.verdict && one.checks.length > 0 && section("Timeline", timeline(one, sightings), rounds(one), coverage(one)),
    sightings.length > 0 && section("Sightings", sightingTable(sightings, false),
      next && note("These are the first 200. ", link(`sightings?run=${one.run}`, "See all"))),
    one.late.length > 0 && section("Too late to change the verdict", table(["Check", "Layer", "Source", "First", "Sightings"], one.late, {
      key: (late) => `${late.check} ${late.protocol}`,
      cells: (late) => [late.check, layers[late.protocol], late.source, moment(late.time), late.sightings]})),
    one.revisions.length > 1 && section("Revisions", table(["Revision", "Verdict", "Decided", "Why"], one.revisions, {
      key: (past) => past.revision,
      cells: (past) => [past.revision, badge(past.verdict), moment(past.decided_at), past.reasons[0]]})),
    one.untested.length > 0 && section("Not tested", el("p", one.untested.map((path) => tag("quiet", path))))],
};
