// Fleet's one search box, and what it finds.

import {address, el, link, nothing, section} from "./dom.js";
import {environmentTable} from "./environment.js";
import {filledIn} from "./filters.js";
import {incidentTable} from "./incidents.js";
import {runTable} from "./runs.js";

export function searchBox(text = "") {
  const input = el("input", {type: "search", name: "q", "aria-label": "Search", "data-focus": text !== "" && "",
    placeholder: "Environment, label, box, address, check or run", autocapitalize: "off", spellcheck: "false"});
  input.value = text;
  function submit(event) {
    event.preventDefault();
    location.hash = `#/${address("", filledIn(event.target))}`;
  }
  return el("form.search", {role: "search", submit}, input, el("button", "Search"));
}

export const results = ({environments, incidents, runs, next}, text) => [
  el("p", link("", "Back to the whole fleet")),
  environments.length + incidents.length + runs.length === 0
    && nothing(`No environment, incident or run matches “${text}”. `, link(address("sightings", {name: text}), "Look among the sightings' names")),
  incidents.length > 0 && section("Incidents", incidentTable(incidents, true)),
  environments.length > 0 && section("Environments", environmentTable(environments)),
  runs.length > 0 && section("Runs", runTable(runs, true), next && el("p", link(address("runs", {q: text, after: next}), "Older runs")))];
