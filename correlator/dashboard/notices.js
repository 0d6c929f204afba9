// The banners and the dialog that are shown over the page.

import {el, scrub} from "./dom.js";

const trouble = document.querySelector("#trouble");
const failure = document.querySelector("#failure");
const dialog = document.querySelector("dialog");

// The banner for a failed refresh stays until one succeeds.
export function showRefreshError(message) {
  trouble.hidden = !message;
  if (trouble.textContent !== scrub(message ?? "")) trouble.textContent = scrub(message ?? "");
}

// The banner for a failed action stays until it is dismissed.
export function showFailure(message) {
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
failure.lastChild.addEventListener("click", () => showFailure(null));
