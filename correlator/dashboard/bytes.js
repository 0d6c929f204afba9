// The dialog with one sighting: whose it is, its details, and then its bytes.

import {get} from "./api.js";
import {counted, el, environmentLink, facts, maskTokens, note, runLink} from "./dom.js";
import {openDialog} from "./notices.js";
import {clock, moment} from "./times.js";

// A standing token that the policy excuses keeps its own id, in which the time is zero.
export const hasRun = (sighting) => Boolean(sighting.run) && !sighting.run.startsWith("000000000");

function hexDump(bytes) {
  const width = innerWidth < 700 ? 8 : 16;
  const lines = [];
  for (let offset = 0; offset < bytes.length; offset += width) {
    const piece = bytes.slice(offset, offset + width);
    const hex = [...piece].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
    lines.push(`${offset.toString(16).padStart(5, "0")}  ${hex.padEnd(3 * width - 1)}  ${piece.replace(/[^ -~]/g, ".")}`);
  }
  return lines.join("\n");
}

async function dumpOf(id) {
  const [one] = (await get("sightings", {after: id - 1, limit: 1, raw: true})).sightings;
  if (one?.id !== id) return note("Retention has removed this sighting.");
  const bytes = maskTokens(atob(one.raw), "*".repeat(50));
  return el("div", note(`${counted(bytes.length, "byte")}. Tokens are masked with *.`),
    bytes.length > 0 && el("pre.dump", {tabindex: 0}, hexDump(bytes)));
}

export async function showBytes(one) {
  const waiting = note("Loading…");
  openDialog(`Raw bytes of ${one.protocol.toUpperCase()} from ${one.source}`,
    facts([["Environment", one.environment ? environmentLink(one.environment) : "none: it has no valid token"],
      ["Check", one.check], ["Run", hasRun(one) && runLink(one.run)], ["Arrived", moment(one.time, clock(one.time))],
      ["Record", `${one.seq} of node ${one.node}`], ["Name", one.name && el("code", one.name)]]),
    el("div.details", facts(Object.entries(one.detail).map(([name, value]) =>
      [name.replaceAll("_", " "), el("code", typeof value === "string" ? value : JSON.stringify(value))]))),
    waiting);
  waiting.replaceWith(await dumpOf(one.id).catch((error) => el("p.problem", {role: "alert"}, error.message)));
}
