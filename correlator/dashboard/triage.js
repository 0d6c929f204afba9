// Acknowledging and resolving: one incident, or all that an environment has open.

import {get, isAdmin, keyName, post} from "./api.js";
import {counted, el, note, scrub} from "./dom.js";
import {refreshNow} from "./live.js";
import {closeDialog, openDialog, showFailure} from "./notices.js";

const steps = {
  ack: {verb: "Acknowledge", means: "An acknowledged incident stays open, and raises no alert until it gets deeper."},
  resolve: {verb: "Resolve", means: "A resolved incident cannot be reopened. If it happens again, that is a new one."}};

export const subjectOf = (one) => (one.check && (one.cause ?? one.check)) ?? (one.verdict === "FAIL" ? "runtime or network mode" : "UNRESOLVED runs");

const extentOf = (one) =>
  `#${one.id} ${subjectOf(one)} (${one.depth ? `as deep as ${one.depth.toUpperCase()}, ` : ""}${counted(one.runs, "run")})`;

// Takes each off `list` as it is done, so that a second try goes on from there. One that has grown
// since the dialog named it is refused, and brought up to date for that try.
async function apply(step, list, text) {
  const isSeveral = list.length > 1;
  while (list.length > 0) {
    const [{id, depth, runs}] = list;
    const seen = step === "resolve" ? {depth, runs} : {depth};
    await post(`incidents/${id}/${step}`, {note: text, seen}).catch(async (error) => {
      if (error.status === 412) list[0] = await get(`incidents/${id}`);
      if (error.status !== 409 || !isSeveral) throw error;  // someone else has resolved it
    });
    list.shift();
  }
}

// It acts on those that it has named, and not on any that open meanwhile.
function ask(step, list) {
  const {verb, means} = steps[step];
  const input = el("input", {name: "note", maxlength: 500, autocomplete: "off"});
  const button = el("button.primary", `${verb} ${counted(list.length, "incident")}`);
  const problem = el("p.problem", {role: "alert"});
  const named = el("p", list.map(extentOf).join(", "));
  async function submit(event) {
    event.preventDefault();
    problem.textContent = "";
    button.disabled = true;
    try {
      await apply(step, list, input.value.trim());
      if (button.isConnected) closeDialog();
    } catch (error) {
      const message = `${error.message}\nNot done: ${counted(list.length, "incident")}.`;
      if (problem.isConnected) problem.textContent = scrub(message);
      else if (error.status !== 401) showFailure(message);
      named.textContent = list.map(extentOf).join(", ");
      button.disabled = false;
    }
    refreshNow();
  }
  openDialog(`${verb} in ${list[0].environment}`, el("form.triage", {submit},
    named, note(means),
    el("label", `Note, if any. It is kept with the name of your key, ${keyName()}.`, input), problem, el("div.actions", button)));
  input.focus();
}

async function confirmAll(step, environment) {
  const [page, list] = [location.hash, []];
  for (let after; after !== null;) {
    const {incidents, next} = await get("incidents", {environment, after});
    list.push(...incidents.filter((one) => step === "resolve" || one.state === "open"));
    after = next;
  }
  if (location.hash !== page) return;
  if (list.length > 0) ask(step, list);
  else refreshNow();
}

const buttons = (suffix, canAcknowledge, act) => isAdmin() && el("div.actions",
  Object.entries(steps).map(([step, {verb}]) => (step === "resolve" || canAcknowledge)
    && el("button", {"data-key": step, click: () => act(step)}, verb + suffix)));

export const triageOne = (one) => one.state !== "resolved"
  && (buttons("", one.state === "open", (step) => ask(step, [one])) || note("Acknowledging and resolving need an admin key."));

// `known` are those of its open incidents that the page has.
export function triageAll({name, open_incidents: open}, known) {
  const canAcknowledge = known.length < open || known.some((one) => one.state === "open");
  return open > 0 && buttons(open > 1 ? " all" : "", canAcknowledge, (step) => confirmAll(step, name));
}
