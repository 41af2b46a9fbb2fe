// The fields that narrow a check. Any that is set also shows outside the folded Options.

import { byId, element, figure } from "./common.js";
import { session } from "./session.js";

const DESCRIPTIONS = {
  region: (text) => `Only the region ${text}`,
  start: (seconds) => `From ${seconds} s`,
  end: (seconds) => `Up to ${seconds} s`,
  odds: (odds) => `At most 1 stranger in ${figure(Number(odds), 9)}`,
};
const SELECTION = ["region", "start", "end"];

export function prepareOptions() {
  const odds = 1 / session.system.target_fmr;
  Object.assign(byId("odds"), { min: Math.ceil(odds - 1e-6), placeholder: Math.round(odds) });
}

/** The request's fields. If one is wrong, the browser says so beside it, and this gives null. */
export function readOptions({ camera }) {
  if (!byId("option-fields").checkValidity()) {
    byId("options").open = true;
    byId("option-fields").reportValidity();
    return null;
  }
  const value = (id) => byId(id).value;
  const always = { region: value("region"), fmr: value("odds") && String(1 / value("odds")) };
  return camera ? always : { ...always, start: value("start"), end: value("end") };
}

/** Where and when one person was says nothing of the next. */
export function clearSelection() {
  for (const id of SELECTION) byId(id).value = "";
}

export function drawOptions() {
  const set = Object.keys(DESCRIPTIONS).filter((id) => byId(id).value);
  byId("chips").replaceChildren(...set.map(chip));
}

function chip(id) {
  const text = DESCRIPTIONS[id](byId(id).value) + (byId(id).validity.valid ? "" : ": not allowed");
  const onclick = () => {
    byId(id).value = "";
    byId(id).dispatchEvent(new Event("input", { bubbles: true }));
    byId("options").firstElementChild.focus();
  };
  return element("button", { type: "button", className: "chip", ariaLabel: `Clear: ${text}`, onclick }, text);
}
