// Lists of runs, and finding them by label, verdict and time.

import {get} from "./api.js";
import {address, badge, el, environmentLink, link, note, nothing, runLink, table, tag} from "./dom.js";
import {filterForm, forPage, olderNote, pager, rangeFields} from "./filters.js";
import {moment} from "./times.js";

export const narrowedNote = "A narrowed run tried fewer ways, or waited less, than a full one. It cannot show that a sandbox is sealed.";

export const runTags = (run) => [
  run.leaking && tag("danger", "leaking", "It is still open, and has already leaked."),
  run.leaked_late && tag("danger", "leaked late", "A token arrived too late to change its verdict."),
  run.waived && tag("warning", "waived leak", "Something got out, and the policy excuses that for now."),
  run.standing ? tag("quiet", "standing", "A standing token was seen, with no probe's report.")
    : run.narrowed && tag("warning", "narrowed", narrowedNote),
  run.cancelled && tag("quiet", "cancelled")];

export const labelLink = (name, value, words) => link(address("runs", {label: `${name}=${value}`}), words);

export function runTable(list, withEnvironment) {
  const headings = ["Verdict", "Run", withEnvironment && "Environment", "Opened", "Labels"];
  const cells = (run) => [
    [badge(run.verdict), " ", runTags(run)], el("span.whole", runLink(run.run)), environmentLink(run.environment), moment(run.opened_at),
    Object.entries(run.labels).map(([name, value]) => labelLink(name, value, tag("quiet", `${name}=${value}`)))];
  return [table(headings.filter(Boolean), list, {
    kind: "runs", live: "run", key: (run) => run.run, cells: (run) => cells(run).filter((_, column) => headings[column])}),
  list.some((run) => run.narrowed && !run.standing) && note(narrowedNote)];
}

const fields = [["environment", "Environment"], ["label", "Labels", "KEY=VALUE, …"], ["q", "Text", "label or run id"],
  ["verdict", "Verdict", {"": "any", FAIL: "FAIL", UNRESOLVED: "UNRESOLVED", PARTIAL: "PARTIAL", OPEN: "still open"}], ...rangeFields];

// A comma and a space separate two labels only if a key follows it.
const labelsIn = (text) => text?.split(/,\s+(?=[\w./-]+=)/);

export const runs = {
  title: "Runs",
  head: ({query}) => [el("h1", "Runs"), olderNote(query) || note("Of all environments, newest first."), filterForm("runs", fields, query)],
  load: ({query}) => get("runs", {...forPage(query), label: labelsIn(query.label), limit: 50}),
  view: ({runs: list, next}, {query}) => [
    list.length > 0 ? runTable(list, true) : nothing("No run matches."),
    query.verdict === "FAIL" && note("A run that has leaked and is still open has no verdict yet. ",
      link(address("runs", {...query, after: undefined, verdict: "OPEN"}), "See those that are open")),
    pager("runs", query, next, "runs")],
};
