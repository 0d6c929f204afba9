// Times as they are shown and typed. All are UTC, and "now" is the server's.

import {now} from "./api.js";
import {el} from "./dom.js";

export const clock = (time) => `${time.slice(11, 23)}Z`;
export const stamp = (time) => `${time.slice(0, 10)} ${time.slice(11, 19)}Z`;

// It may wrap, but only after the date.
export const moment = (time, ofDay = `${time.slice(11, 19)}Z`) =>
  [el("span.whole", time.slice(0, 10)), " ", el("span.whole", ofDay)];

export function duration(seconds) {
  if (seconds < 120) return `${seconds.toFixed(seconds < 20 ? 2 : 1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const wording = new Intl.RelativeTimeFormat("en");

function relative(time) {
  const seconds = (Date.parse(time) - now()) / 1000;
  const [unit, length] = [["day", 86400], ["hour", 3600], ["minute", 60]]
    .find(([, size]) => Math.abs(seconds) >= size) ?? [];
  if (unit) return wording.format(Math.round(seconds / length), unit);
  return seconds > 5 ? "within a minute" : seconds < -5 ? "under a minute ago" : "just now";
}

export const ago = (time) => time && el("time", {datetime: time, title: stamp(time)}, relative(time));

const units = {ms: 0.001, s: 1, m: 60, min: 60, h: 3600, d: 86400, w: 604800};
const term = /(\d*\.?\d+)(ms|min|[smhdw])/g;

// A duration, such as 15m, becomes the time that long ago. Anything else stays as it is.
export function pinned(text) {
  const terms = text.toLowerCase().replaceAll(" ", "");
  if (terms === "" || terms.replace(term, "") !== "") return text;
  const seconds = [...terms.matchAll(term)].reduce((sum, [, number, unit]) => sum + number * units[unit], 0);
  const time = now() - seconds * 1000;
  return time > 0 ? `${new Date(time).toISOString().slice(0, 19)}Z` : text;
}

// As the server reads it: UTC unless it says otherwise, and a date alone is that whole day.
function instant(text, ofDay) {
  const full = text.includes(":") ? text.toUpperCase().replace(" ", "T") : `${text}T${ofDay}`;
  return /^\d{4}-\d\d-\d\dT/.test(full) ? Date.parse(/(Z|[-+]\d\d:?\d\d)$/.test(full) ? full : `${full}Z`) : NaN;
}

export const isReversed = ({since = "", until = ""}) => instant(since, "00:00") > instant(until, "23:59:59.999");
