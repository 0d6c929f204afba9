// The form that asks for an API key.

import {get, keep} from "./api.js";
import {el, note, scrub} from "./dom.js";

// `why` says what ended the last session.
export function signIn(done, why) {
  const secret = el("input", {type: "password", name: "key", autocomplete: "current-password", required: ""});
  const persistent = el("input", {type: "checkbox"});
  const button = el("button.primary", "Sign in");
  const problem = el("p.problem", {role: "alert"}, why);
  async function submit(event) {
    event.preventDefault();
    const given = secret.value.trim();
    button.textContent = "Signing in…";
    try {
      await get("runs", {limit: 1}, given);
      keep(given, persistent.checked);
      done();
    } catch (error) {
      problem.textContent = error.status === 403 ? "This needs a read or an admin key." : scrub(error.message);
      button.textContent = "Sign in";
    }
  }
  return el("form.card.sign-in", {submit},
    el("h1", "Sign in"),
    el("label", "API key", secret),
    el("label.inline", persistent, "Stay signed in on this device"),
    button,
    problem,
    note("Setting up, and acknowledging or resolving an incident, need an admin key. The first one is in ",
      el("code", "admin.key"), ", in the server's data directory."),
    note("To look only, make a read key: ", el("code", "canary key add NAME --role read")));
}
