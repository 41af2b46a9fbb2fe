// The one place that says where the check stands, and what to do next.

import { advice } from "./advice.js";
import { byId, element, moment, named, showImage } from "./common.js";
import { problemWith } from "./desk.js";
import { everyone } from "./scenes.js";

const TITLES = { match: "Match", no_match: "No match", inconclusive: "Can't tell" };
const BARRED = { unknown_id: "Not enrolled", expired: "Expired", suspended: "Suspended" };
let shown = {};

export const claimName = (claim) => claim.id ?? claim.file.name;
export const captureName = ({ camera, files }) => (camera ? `Camera ${camera}` : files.map(({ name }) => name).join(", "));

export function drawBanner(desk) {
  const capture = desk.claim?.capture;
  const verdict = capture?.check?.value;
  const { tone = "", title, text, action } = state(desk);
  byId("banner").className = `card ${tone}`;
  byId("outcome").textContent = title;
  byId("next-step").textContent = text;
  byId("compared").replaceChildren(...(verdict ? compared(desk.claim) : []));
  for (const id of ["cancel", "again"]) byId(id).hidden = action !== id;
  byId("next").classList.toggle("primary", Boolean(verdict));
  byId("next").hidden = !desk.claim && !desk.notice;
  const seen = verdict && clearest(verdict.evidence);
  byId("pair").hidden = !seen;
  showImage("pair-reference", seen && verdict.portrait);
  showImage("pair-probe", seen?.image);
  // On a phone the controls are far below. Mere typing, which has no tone, moves nothing.
  if (tone && (tone !== shown.tone || capture !== shown.capture)) byId("banner").scrollIntoView({ block: "nearest" });
  shown = { tone, capture };
}

function state({ claim, notice }) {
  if (notice) return { tone: "warning", title: "Not checked", text: notice };
  if (!claim) return { title: "Ready", text: "Type or scan the person's id, or give their passport." };
  const { capture } = claim;
  if (!capture) return claimState(claim);
  const { check } = capture;
  if (!check) return { title: "Not checked", text: "Check again, or take another picture.", action: "again" };
  if (check.busy) {
    const text = capture.camera ? "Ask them to look at the camera." : "A long clip can take a minute.";
    return { tone: "busy", title: capture.camera ? "Watching" : "Checking", text, action: "cancel" };
  }
  if (check.error) return { ...trouble(check.error, "Not checked"), action: "again" };
  const { outcome } = check.value;
  return { tone: outcome, title: TITLES[outcome], text: nextStep(check, everyone(capture.scenes).length) };
}

function claimState(claim) {
  if (!claim.lookUp) return { title: "Ready", text: "Press Enter when the id is complete." };
  if (claim.lookUp.busy) return { title: claim.id ? "Looking them up…" : "Reading the passport…", text: "" };
  const problem = problemWith(claim);
  if (problem) return trouble(problem, "Can't be checked");
  return { title: "Now take their picture", text: "Use a camera, or give a still or a clip of them." };
}

const trouble = (error, title) => ({ tone: "warning", title: BARRED[error.code] ?? title, text: advice(error) });

function nextStep({ value: verdict }, people) {
  if (verdict.outcome === "inconclusive") return advice(verdict);
  if (verdict.outcome === "no_match") return "Don't let them through on this picture. Check their identity another way.";
  if (Math.max(people, verdict.people) > 1) {
    return "This is for one of several people in view. Make sure that it is the one you are letting through.";
  }
  return "The faces match. See that this is the person in front of you, then carry on.";
}

function compared(claim) {
  const { capture } = claim;
  const marks = everyone(capture.scenes);
  const judged = marks.length > 1 && marks.find((mark) => mark.judged);
  return [
    judged ? `Person ${judged.person} of ${marks.length} · ` : "",
    named(captureName(capture)),
    " against ",
    element("strong", {}, named(claimName(claim))),
    ` · ${moment(capture.check.time)}`,
  ];
}

/** The face that is widest as the camera sees it. */
function clearest(faces) {
  const width = ({ condition }) => condition.size * Math.cos((condition.yaw * Math.PI) / 180);
  return faces.toSorted((one, other) => width(other) - width(one))[0];
}
