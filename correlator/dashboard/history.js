// Where the reader was in each entry of the browser's history, so that Back returns there.

const maxKept = 20;
const kept = new Map();

history.scrollRestoration = "manual";

// Names the present entry, if it is new.
export function entry() {
  if (!history.state) history.replaceState({id: Math.random(), top: 0}, "");
  return history.state.id;
}

export function savePosition(id, body) {
  const across = [...body.querySelectorAll(".scroll")].map((node) => [node, node.scrollLeft]);
  kept.delete(id);
  kept.set(id, {body, top: scrollY, across, focused: document.activeElement});
  if (kept.size > maxKept) kept.delete(kept.keys().next().value);
}

export const keptBody = (id) => kept.get(id)?.body;

// Once the page is in the document. After a reload only its height is known.
export function restorePosition(id) {
  const {top = history.state?.top ?? 0, across = [], focused} = kept.get(id) ?? {};
  for (const [node, left] of across) node.scrollLeft = left;
  if (focused?.closest("main")) focused.focus({preventScroll: true});
  scrollTo(0, top);
}

export const forgetPositions = () => kept.clear();

addEventListener("scrollend", () => {
  if (history.state && !document.querySelector("[data-state]")) history.replaceState({...history.state, top: scrollY}, "");
});
