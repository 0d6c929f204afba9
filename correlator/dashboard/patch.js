// Brings a page up to date in place, so that focus, selections and folds stay where they are.
//
// A node is kept if the new page has one with its identity: its "data-key", a link's address, or
// else its kind and its position among those of that kind. So a focused link never changes its
// target. The children of a "data-live" element are rows, which can be held as they are.

const handlers = ["onclick", "onsubmit"];

function byIdentity(parent) {
  const seen = new Map();
  return new Map([...parent.childNodes].map((node) => {
    const kind = `${node.nodeName} ${node.dataset?.key ?? node.getAttribute?.("href") ?? node.classList?.[0] ?? ""}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return [`${seen.get(kind)} ${kind}`, node];
  }));
}

function copyAttributes(node, model) {
  for (const name of node.getAttributeNames()) {
    if (name !== "open" && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const {name, value} of model.attributes) {
    // The content security policy refuses a style as an attribute.
    if (name === "style") for (const part of model.style) node.style.setProperty(part, model.style.getPropertyValue(part));
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  for (const name of handlers) node[name] = model[name];
}

function isSelected(node) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.getRangeAt(0).intersectsNode(node);
}

function holdRows(list, had, wanted, held) {
  if ([...had.keys()].join() === [...wanted.keys()].join()) return;
  held.changes = true;
  const added = [...wanted.keys()].filter((identity) => !had.has(identity)).length;
  const noun = list.dataset.live;
  if (noun && added > 0) held.rows.set(noun, (held.rows.get(noun) ?? 0) + added);
}

function patchNode(node, model, holding, held) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data === model.data) return;
    if (holding && isSelected(node)) held.changes ||= node.parentNode.nodeName !== "TIME";
    else node.data = model.data;
    return;
  }
  copyAttributes(node, model);
  const [had, wanted] = [byIdentity(node), byIdentity(model)];
  for (const [identity, child] of had) {
    if (wanted.has(identity)) patchNode(child, wanted.get(identity), holding, held);
  }
  const gone = [...had].filter(([identity]) => !wanted.has(identity)).map(([, child]) => child);
  if (holding && (node.hasAttribute("data-live") || gone.some(isSelected))) return holdRows(node, had, wanted, held);
  for (const child of gone) child.remove();
  let cursor = node.firstChild;
  for (const [identity, fresh] of wanted) {
    const child = had.get(identity) ?? fresh;
    if (child === cursor) cursor = cursor.nextSibling;
    else node.insertBefore(child, cursor);
  }
}

// Takes `model` apart. While `holding`, no row comes, goes or moves, and selected text stays. It
// returns whether any `changes` were so held, and how many new `rows` of each name.
export function patch(node, model, holding) {
  const held = {changes: false, rows: new Map()};
  const focused = document.activeElement;
  patchNode(node, model, holding, held);
  if (focused.isConnected && focused !== document.activeElement) focused.focus({preventScroll: true});
  return held;
}
