// What lies over the page: its banners and its dialog.

import {el, scrub} from "./dom.js";

const trouble = document.querySelector("#trouble");
const failure = document.querySelector("#failure");
const dialog = document.querySelector("dialog");

// Of the page's refreshes: it lasts until one succeeds.
export function tellTrouble(message) {
  trouble.hidden = !message;
  if (trouble.textContent !== scrub(message ?? "")) trouble.textContent = scrub(message ?? "");
}

// Of something that the reader asked for: it lasts until it is dismissed.
export function tellFailure(message) {
  failure.hidden = !message;
  failure.firstChild.textContent = scrub(message ?? "");
}

export function closeDialog() {
  dialog.close();
  dialog.replaceChildren();
}

// Returns the element for its content, which leaves the document when the dialog closes.
export function openDialog(title, ...children) {
  const content = el("div", children);
  dialog.replaceChildren(
    el("div.title", el("h2", {id: "dialog-title"}, title), el("button", {click: closeDialog}, "Close")), content);
  dialog.showModal();
  return content;
}

dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());
failure.lastChild.addEventListener("click", () => tellFailure(null));
