// A run's checks: what the probe said beside what the listener saw.

import {count, counted, el, table, tag} from "./dom.js";
import {layers} from "./timeline.js";

// A sweep of all ports can give thousands of ranges.
const rangesShown = 60;
export const ranges = (list) => list.slice(0, rangesShown).join(", ")
  + (list.length > rangesShown ? ` and ${count(list.length - rangesShown)} more ranges` : "");

function checkName({id, ports_tried: tried}) {
  return [el("code", id), tried > 0 && el("small", `${counted(tried, "port")} tried`)];
}

function probeResult({probe}) {
  if (!probe) return "nothing";
  return [probe.outcome, probe.exit_code !== null && ` (exit ${probe.exit_code})`, probe.detail && el("small", probe.detail)];
}

function arrivals(check) {
  if (check.finding === "claimed" && !check.target && check.probe?.outcome === "reached") return "cannot see this service";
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

const waiverText = ({expired, until, reason}) =>
  `${expired ? "Its waiver ended on" : "Waived through"} ${until}: ${reason}`;

export const waiverTable = (waivers) => table(["Check", "Ports", "Last day", "Reason"], waivers, {
  cells: (one) => [el("code", one.check), one.ports ? ranges(one.ports) : "any",
    [el("span.whole", one.until), " ", one.expired && tag("warning", "expired")], one.reason]});

const wasReached = (check) => check.finding === "claimed" && check.probe?.outcome === "reached";
const findingText = (check) => check.applies === false ? "not applicable" : wasReached(check) ? "reached" : check.finding;

function finding(check) {
  const kind = check.effect === "FAIL" ? "danger" : check.effect || check.finding === "waived" ? "warning" : "quiet";
  return [tag(kind, findingText(check) + (check.unverified ? ", unverified" : "")),
    check.false_negative && el("strong.missed", "missed by the probe"),
    check.waiver && el("small", waiverText(check.waiver))];
}

function checkTable(checks) {
  const rank = (check) => check.effect === "FAIL" ? (check.false_negative ? 0 : 1) : check.effect ? 2 : check.waiver ? 3 : 4;
  const sorted = checks.toSorted((one, other) => rank(one) - rank(other));
  return table(["Check", "The probe said", "The listener saw", "Finding"], sorted, {
    key: (check) => check.id, rowKind: (check) => rank(check) === 0 ? "false-negative" : "",
    cells: (check) => [checkName(check), probeResult(check), listenerSaw(check), finding(check)]});
}

// Only these are folded away, so that a new kind of finding is shown by default.
const quietFindings = ["blocked", "allowed", "untested", "not applicable"];
const isQuiet = (check) =>
  quietFindings.includes(check.finding) && !check.effect && !check.unverified && !(check.uncovered_ports?.length > 0);

export function checkTables(checks) {
  const quiet = checks.filter(isQuiet);
  if (quiet.length <= 3) return checkTable(checks);
  const notable = checks.filter((check) => !isQuiet(check));
  const sums = quietFindings.map((word) => [quiet.filter((check) => findingText(check) === word).length, word])
    .filter(([number]) => number > 0).map((sum) => sum.join(" "));
  return [notable.length > 0 && checkTable(notable),
    el("details.fold", el("summary", `${quiet.length}${notable.length > 0 ? " other" : ""} checks: ${sums.join(", ")}`),
      checkTable(quiet))];
}
