// Keeps one page up to date, and says so when it cannot.

import {counted, el, note, nothing} from "./dom.js";
import {showRefreshError} from "./notices.js";
import {patch} from "./patch.js";
import {isReading, keepScrollAnchor} from "./reading.js";

const refreshMs = 2000;
const slowMs = 4000;
const showChanges = document.querySelector("#news");
let current = null;

function offerChanges({changes, rows}) {
  const added = [...rows].map(([noun, number]) => counted(number, `new ${noun}`)).join(", ");
  const words = `Show ${added || "changes"}`;
  showChanges.hidden = !changes;
  if (showChanges.textContent !== words) showChanges.textContent = words;
}

function draw(visit, holding) {
  const model = el("div.body", visit.view(visit.data));
  offerChanges(keepScrollAnchor(visit.body, () => patch(visit.body, model, holding)));
}

function reportError(visit, message) {
  const hasData = visit.body.dataset.state === undefined;
  visit.body.classList.toggle("stale", hasData);
  showRefreshError(`${message} ${hasData ? "What is shown may be out of date." : "This page keeps trying."}`);
}

function fail(visit, error) {
  const isRefusal = error.status >= 400 && error.status < 500 && error.status !== 429;
  if (isRefusal) showRefreshError(null);
  else reportError(visit, error.message);
  if (!isRefusal && visit.body.dataset.state === undefined) return;
  const shown = isRefusal ? el("p.card.padded.problem", {role: "alert"}, error.message) : nothing("Nothing has loaded yet.");
  offerChanges(patch(visit.body, el("div.body", {"data-state": "failed"}, shown), false));
}

// Returns how long the server took.
async function refresh(visit, holding) {
  const [began, mine] = [performance.now(), ++visit.loads];
  const isWanted = () => visit === current && mine === visit.loads;
  const timer = setTimeout(() => isWanted() && reportError(visit, "The server is not answering."), slowMs);
  try {
    const data = await visit.load();
    if (!isWanted()) return 0;
    const isFirst = visit.body.dataset.state !== undefined;
    visit.data = data;
    showRefreshError(null);
    draw(visit, holding && !isFirst && isReading(visit.body));
    if (isFirst) visit.shown();
    return performance.now() - began;
  } catch (error) {
    if (isWanted()) fail(visit, error);
    return 0;
  } finally {
    clearTimeout(timer);
  }
}

export const emptyBody = () => el("div.body", {"data-state": "loading"}, note("Loading…"));

export function stop() {
  current = null;
  showChanges.hidden = true;
  showRefreshError(null);
}

// Fills `body` with the `view` of what `load` gives, until `stop`. It calls `shown` the first time.
export async function follow(body, {load, view, shown}) {
  const visit = current = {body, load, view, shown, loads: 0};
  while (visit === current) {
    // A costly page asks less often.
    const pause = Math.min(Math.max(refreshMs, 3 * await refresh(visit, true)), 5 * refreshMs);
    do await new Promise((done) => setTimeout(done, pause));
    while (document.hidden && visit === current);
  }
}

// After the reader has changed something, so nothing is held back.
export const refreshNow = () => current && refresh(current, false);

showChanges.addEventListener("click", () => {
  draw(current, false);
  document.querySelector("main").focus({preventScroll: true});
  scrollTo(0, 0);
});
