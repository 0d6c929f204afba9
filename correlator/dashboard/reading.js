// Whether someone is reading a part of the page, and keeping what they read from moving.

const pointerRestMs = 20000;
let pointer = {target: null, at: 0};

addEventListener("pointermove", ({target, timeStamp}) => (pointer = {target, at: timeStamp}));
document.documentElement.addEventListener("pointerleave", () => (pointer = {target: null, at: 0}));

function isInView(node) {
  const {top, bottom} = node.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// What is selected, has the focus or is pointed at.
function nodesInUse(body) {
  const selection = getSelection();
  return [!selection.isCollapsed && selection.anchorNode.parentElement, document.activeElement,
    performance.now() - pointer.at < pointerRestMs && pointer.target].filter((node) => node && body.contains(node));
}

export const isReading = (body) =>
  scrollY > 0 || document.querySelector("dialog").open || !getSelection().isCollapsed || nodesInUse(body).length > 0;

// Scrolls by as much as `change` has moved what is being read. At the top, new rows stay in view.
export function keepScrollAnchor(body, change) {
  const anchor = scrollY > 0
    && (nodesInUse(body).find(isInView) ?? [...body.querySelectorAll("tr, article")].find(isInView));
  if (!anchor) return change();
  const {top} = anchor.getBoundingClientRect();
  const result = change();
  const moved = anchor.isConnected ? anchor.getBoundingClientRect().top - top : 0;
  if (Math.abs(moved) >= 1) scrollBy(0, moved);
  return result;
}
