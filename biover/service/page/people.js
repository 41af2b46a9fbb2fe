// The list of enrolled people. It shows no faces: a portrait is fetched, and recorded, when one is opened.

import { byId, call, complain, element, latest, moment, named, say } from "./common.js";
import { openEnrol } from "./enrol.js";
import { openPerson } from "./person.js";
import { standing, until } from "./subjects.js";

const PAGE = 50;
const MAX_PAGE = 1000;
const TYPING_MS = 200;
const newSignal = latest();
let next = null;
let typing;
let lastOpened;

export function openPeople() {
  say("people-news");
  load();
}

async function load(after = 0, limit = PAGE) {
  const find = byId("find").value;
  const signal = newSignal();
  say("people-status", "Looking", "busy");
  try {
    const page = await call("GET", `subjects?${new URLSearchParams({ find, after, limit })}`, undefined, signal);
    const rows = page.subjects.map(row);
    if (after) byId("people").append(...rows);
    else byId("people").replaceChildren(...rows);
    if (after) rows[0]?.querySelector("button").focus();
    next = page.next;
    byId("more").hidden = next === null;
    const nobody = !byId("people").childElementCount;
    byId("people").parentElement.hidden = nobody;
    if (document.activeElement === document.body) returnFocus();
    say("people-status", nobody ? (find ? "No id holds that." : "Nobody is enrolled yet.") : "", "quiet");
  } catch (error) {
    complain("people-status", error);
  }
}

function row(subject) {
  const open = element("button", { type: "button", className: "link", value: subject.id }, named(subject.id));
  const onclick = () => {
    lastOpened = subject.id;
    openPerson(subject.id);
  };
  return element(
    "tr",
    { onclick },
    element("th", { scope: "row" }, open),
    element("td", {}, standing(subject)),
    element("td", { className: "wide-only" }, moment(subject.enrolled)),
    element("td", {}, until(subject)),
  );
}

/** The row that had the focus may have been drawn again since. */
function returnFocus() {
  const row = [...byId("people").querySelectorAll("button")].find((button) => button.value === lastOpened);
  row?.focus();
}

byId("person-dialog").addEventListener("close", returnFocus);
byId("find").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(load, TYPING_MS);
};
byId("more").onclick = () => load(next);
byId("add").onclick = () => openEnrol({ enrolled: ({ id }) => say("people-news", `Enrolled ${id}.`) });
addEventListener("enrolment", () => {
  const shown = byId("people").childElementCount;
  if (!byId("people-view").hidden) load(0, Math.min(Math.max(shown + 1, PAGE), MAX_PAGE));
});
