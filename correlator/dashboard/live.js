// Keeps one page up to date, and says so when it cannot.

import {counted, el, note, nothing} from "./dom.js";
import {tellTrouble} from "./notices.js";
import {patch} from "./patch.js";
import {isReading, keepingStill} from "./reading.js";

const refreshMs = 2000;
const slowMs = 4000;
const news = document.querySelector("#news");
let current = null;

function offer({changes, rows}) {
  const added = [...rows].map(([noun, number]) => counted(number, `new ${noun}`)).join(", ");
  const words = `Show ${added || "changes"}`;
  news.hidden = !changes;
  if (news.textContent !== words) news.textContent = words;
}

function draw(visit, holding) {
  const model = el("div.body", visit.view(visit.data));
  offer(keepingStill(visit.body, () => patch(visit.body, model, holding)));
}

function complain(visit, message) {
  const hasData = visit.body.dataset.state === undefined;
  visit.body.classList.toggle("stale", hasData);
  tellTrouble(`${message} ${hasData ? "What is shown may be out of date." : "This page keeps trying."}`);
}

function fail(visit, error) {
  const isRefusal = error.status >= 400 && error.status < 500 && error.status !== 429;
  if (isRefusal) tellTrouble(null);
  else complain(visit, error.message);
  if (!isRefusal && visit.body.dataset.state === undefined) return;
  const shown = isRefusal ? el("p.card.padded.problem", {role: "alert"}, error.message) : nothing("Nothing has loaded yet.");
  offer(patch(visit.body, el("div.body", {"data-state": "failed"}, shown), false));
}

// Returns how long the server took.
async function refresh(visit, holding) {
  const [began, mine] = [performance.now(), ++visit.loads];
  const isWanted = () => visit === current && mine === visit.loads;
  const timer = setTimeout(() => isWanted() && complain(visit, "The server is not answering."), slowMs);
  try {
    const data = await visit.load();
    if (!isWanted()) return 0;
    const isFirst = visit.body.dataset.state !== undefined;
    visit.data = data;
    tellTrouble(null);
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
  news.hidden = true;
  tellTrouble(null);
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

news.addEventListener("click", () => {
  draw(current, false);
  document.querySelector("main").focus({preventScroll: true});
  scrollTo(0, 0);
});
