import {get, keep} from "./api.js";
import {el, note} from "./dom.js";

export function signIn(done) {
  const secret = el("input", {type: "password", name: "key", autocomplete: "current-password", required: ""});
  const forGood = el("input", {type: "checkbox"});
  const problem = el("p.problem", {role: "alert"});
  async function submit(event) {
    event.preventDefault();
    try {
      await get("runs", {limit: 1}, secret.value.trim());
      keep(secret.value.trim(), forGood.checked);
      done();
    } catch (error) {
      problem.textContent = error.status === 403 ? "This needs a read or an admin key." : error.message;
    }
  }
  return el("form.card.sign-in", {submit},
    el("h1", "Sign in"),
    el("label", "API key", secret),
    el("label.inline", forGood, "Stay signed in on this device"),
    el("button.primary", "Sign in"),
    problem,
    note("Make a key with ", el("code", "canary key add NAME --role read"), "."));
}
