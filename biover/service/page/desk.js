// The check that is under way. Each part belongs to the one before it:
//
//   claim           an id or a passport, and `lookUp`, the task that fetches its portrait
//    └ capture      files or a camera, and the `scenes` in which its people are marked
//       └ check     the task that gives the verdict, with the `options` and `person` that it was asked for
//
// To replace a part is to lose all below it, and the page is drawn from this tree alone. So no verdict can be
// shown beside another claim or capture, and no capture can be judged against a later claim.

import { call, multipart } from "./common.js";
import { copied } from "./files.js";
import { session } from "./session.js";
import { barred, fetchPortrait, fetchSubject, subjectPath } from "./subjects.js";
import { Task } from "./task.js";

export const desk = Object.assign(new EventTarget(), { claim: null, notice: "" });

function changed() {
  desk.dispatchEvent(new Event("change"));
}

/** Takes `{id}`, `{file, face}` or null. The notice says why something was not used. */
export function setClaim(claim, notice = "") {
  desk.claim?.lookUp?.cancel();
  desk.claim?.capture?.check?.cancel();
  Object.assign(desk, { claim, notice });
  changed();
}

/** Takes `{files}`, `{camera}` or null. */
export function setCapture(capture, notice = "") {
  const { claim } = desk;
  claim?.capture?.check?.cancel();
  if (claim) claim.capture = capture;
  desk.notice = notice;
  changed();
}

export function dropCheck() {
  const capture = desk.claim?.capture;
  capture?.check?.cancel();
  if (capture) capture.check = null;
  changed();
}

/** Why the claim can't be checked, as far as is known. */
export function problemWith({ lookUp }) {
  const code = lookUp?.value?.subject && barred(lookUp.value.subject);
  return code ? { code } : lookUp?.error;
}

/** Fetch what there is to show of the claim. Only a look-up that found a problem is worth repeating. */
export function lookUp() {
  const { claim } = desk;
  if (claim && (!claim.lookUp || problemWith(claim))) startLookUp(claim);
  changed();
}

function startLookUp(claim) {
  claim.lookUp?.cancel();
  claim.lookUp = new Task(async (signal) => {
    if (claim.file) return fetchPortrait(await passportOf(claim), claim.face, signal);
    return session.access.verify_only ? {} : fetchSubject(claim.id, signal);
  }, changed);
}

export async function passportOf(claim) {
  claim.copy ??= copied([claim.file]);
  return (await claim.copy)[0];
}

/** Judge the capture against its claim; with `person`, that one of the people in it. */
export function check(options, person, onVerdict) {
  const { claim } = desk;
  const { capture } = claim;
  capture.check?.cancel();
  // People are numbered anew whenever everyone is looked for.
  if (!person && !options.report) capture.scenes = [];
  const settled = ({ value, error }) => {
    if (value) capture.scenes = value.scenes ?? [];
    if (error?.status === 404) startLookUp(claim);
    changed();
    if (value) onVerdict?.(value);
  };
  const task = new Task((signal) => ask(claim, capture, { ...options, person }, signal), settled);
  capture.check = Object.assign(task, { options, person, time: new Date() });
  desk.notice = "";
  lookUp();
}

/** Files are judged once more for their report, so that it is of the very verdict that is shown. */
export function withReport(use) {
  const { value, options, person } = desk.claim.capture.check;
  if (value.report) use(value);
  else check({ ...options, report: true }, person, use);
}

async function ask(claim, capture, options, signal) {
  const { files, camera } = capture;
  capture.copies ??= copied(files ?? []);
  const fields = { ...options, probe: await capture.copies, camera, evidence: true, pictures: true };
  // A camera can't be asked again, so its report comes at once.
  if (camera) fields.pictures = fields.report = !session.access.verify_only;
  if (claim.id) return call("POST", `${subjectPath(claim.id)}/verify`, multipart(fields), signal);
  return call("POST", "compare", multipart({ ...fields, photo: await passportOf(claim), face: claim.face }), signal);
}
