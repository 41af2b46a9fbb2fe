// The figures behind a verdict and a portrait, for whoever unfolds them.

import { byId, capital, element, figure, terms, words } from "./common.js";

const SYMBOLS = { degrees: "°", "%": "%" };
const FAULTS = {
  "eye distance": "small",
  yaw: "turned aside",
  roll: "tilted",
  sharpness: "blurred",
  exposure: "badly lit",
  "head size": "badly framed",
};

export function drawVerdictDetails(verdict) {
  byId("details").hidden = !verdict;
  byId("reason").textContent = verdict ? `${capital(verdict.reason)}.` : "";
  byId("figures").replaceChildren(...terms(verdict ? figures(verdict) : {}));
  byId("frames").replaceChildren(...faces(verdict?.evidence));
}

export function drawPortraitDetails({ checks = [], views } = {}) {
  byId("portrait-details").hidden = !checks.length;
  byId("checks").replaceChildren(...checks.map(checkRow));
  byId("made-views").replaceChildren(...faces(views));
}

/** What is wrong with a portrait that is still usable; empty if nothing is. */
export function portraitWarning({ checks = [] } = {}) {
  const faults = checks.filter((check) => !check.passed).map(({ name }) => FAULTS[name] ?? `poor in ${words(name)}`);
  if (!faults.length) return "";
  return `The photo is ${new Intl.ListFormat("en-GB").format(faults)}. It can be used, but a better one is safer.`;
}

function figures(verdict) {
  const { score, fmr, log10_lr: logRatio, condition, span, framing } = verdict;
  const odds = (rate) => `1 in ${figure(1 / rate)}`;
  return {
    Score: score?.toFixed(3),
    "False match rate (FMR)": fmr && odds(fmr),
    "Target FMR": odds(verdict.target_fmr),
    "Likelihood ratio":
      logRatio !== null && `${figure(10 ** Math.abs(logRatio), 2)} to 1 ${logRatio < 0 ? "against" : "for"}`,
    "Face height": condition && `${Math.round(condition.size)} px`,
    Yaw: condition && `${Math.abs(Math.round(condition.yaw))}°`,
    Sharpness: condition?.sharpness.toFixed(2),
    "In view": span && `${span[0].toFixed(1)} to ${span[1].toFixed(1)} s`,
    Stretched: framing.stretch !== 1 && `${figure(framing.stretch)} times as wide`,
    Turned: framing.rotate && `${framing.rotate}° clockwise`,
    "Damaged frames": verdict.frames_lost && String(verdict.frames_lost),
    Code: verdict.code,
    System: `${verdict.system} ${verdict.fingerprint}`,
  };
}

function faces(pictures = []) {
  return pictures.map(({ image, label }) =>
    element("figure", {}, element("img", { src: image, alt: "" }), element("figcaption", {}, words(label))),
  );
}

function checkRow({ name, value, unit, limit, passed }) {
  return element(
    "tr",
    { className: passed ? "" : "warning" },
    element("th", { scope: "row" }, capital(words(name))),
    element("td", {}, figure(value, 4) + (SYMBOLS[unit] ?? ` ${unit}`)),
    element("td", { className: "quiet" }, passed ? limit : `Should be ${limit}`),
  );
}
