// The dialog that enrols a person, or replaces their photo once both photos have been seen.

import { advice } from "./advice.js";
import { byId, call, complain, multipart, named, say, showImage } from "./common.js";
import { portraitWarning } from "./details.js";
import { copied, onFiles } from "./files.js";
import { announceChange, endOfDay, fetchPortrait, fetchSubject, needsFace, resetDate, subjectPath } from "./subjects.js";
import { Task } from "./task.js";

const dialog = byId("enrol-dialog");
// `reading` is the task that reads the photo, and `existing` whoever would be replaced.
let draft = {};

/** `existing` is a person as `fetchSubject` gives them. `enrolled` is given the new entry. */
export function openEnrol({ file, face = "", existing, enrolled }) {
  draft = { existing, enrolled };
  byId("enrol-id").value = existing?.subject.id ?? "";
  byId("enrol-id").readOnly = Boolean(existing);
  byId("enrol-face").value = face;
  resetDate(byId("enrol-until"));
  say("enrol-status");
  if (file) read(copied([file]));
  draw();
  dialog.showModal();
  byId(file ? "enrol-id" : "enrol-photo").focus();
}

function read(copies) {
  const face = byId("enrol-face").value;
  draft.reading?.cancel();
  draft.copies = copies;
  draft.reading = new Task(async (signal) => {
    const [photo, ...others] = await copies;
    if (!photo || others.length) throw new Error("give one passport at a time, as a file");
    return { photo, face, ...(await fetchPortrait(photo, face, signal)) };
  }, draw);
  say("enrol-status");
  draw();
}

function draw() {
  const { reading, existing } = draft;
  byId("enrol-title").textContent = existing ? "Replace their photo?" : "Enrol a person";
  byId("enrol-submit").textContent = existing ? "Replace the photo" : "Enrol";
  byId("enrol-submit").className = existing ? "danger" : "primary";
  byId("enrol-which").hidden = !(byId("enrol-face").value || needsFace(reading?.error));
  byId("enrol-old").hidden = byId("enrol-loss").hidden = !existing;
  byId("enrol-loss").replaceChildren(...(existing ? loss(existing.subject) : []));
  byId("enrol-until").required = Boolean(existing?.subject.expired);
  byId("enrol-until-hint").textContent = untilHint(existing?.subject);
  showImage("enrol-old-image", existing?.image);
  showImage("enrol-image", reading?.value?.image);
  if (reading?.busy) say("enrol-photo-status", "Reading", "busy");
  else if (reading?.error) say("enrol-photo-status", advice(reading.error), "error");
  else say("enrol-photo-status", portraitWarning(reading?.value), "quiet");
}

function loss({ id, photos }) {
  const lost = photos > 1 ? `their ${photos} photos are` : "their photo is";
  return [named(id), ` is already enrolled. If you go on, ${lost} erased for good, and only the new face will match.`];
}

function untilHint(subject) {
  if (!subject) return "Leave it empty for no end date.";
  return subject.expired ? "Their enrolment has expired, so it needs a new date." : "Leave it empty to keep it as it is.";
}

async function submit(own, id) {
  const { photo, face } = own.reading.value;
  const fields = { photo, face, expires: endOfDay(byId("enrol-until")), existing: own.existing && "replace" };
  try {
    const subject = await call("PUT", subjectPath(id), multipart(fields)).finally(announceChange);
    if (own !== draft) return;
    dialog.close();
    own.enrolled(subject);
  } catch (error) {
    if (error.code !== "id_exists") throw error;
    const existing = await fetchSubject(id);
    if (own !== draft) return;
    own.existing = existing;
    draw();
    byId("enrol-cancel").focus(); // so that a second Enter replaces nobody
  }
}

byId("enrol-form").onsubmit = async (event) => {
  event.preventDefault();
  const own = draft;
  if (own.sending) return;
  if (!own.reading?.value) return say("enrol-status", "First give a passport photo that can be used.", "error");
  own.sending = byId("enrol-fields").disabled = true;
  say("enrol-status", "Enrolling", "busy");
  try {
    await submit(own, byId("enrol-id").value);
    if (own === draft) say("enrol-status");
  } catch (error) {
    if (own !== draft) return;
    complain("enrol-status", error);
    byId("enrol-submit").focus();
  }
  own.sending = false;
  if (own === draft) byId("enrol-fields").disabled = false;
};
// The second click of a double click must not land on "Replace the photo".
byId("enrol-submit").onclick = (event) => {
  if (event.detail > 1) event.preventDefault();
};
byId("enrol-id").oninput = () => {
  draft.existing = null;
  draw();
};
byId("enrol-face").oninput = () => draft.copies && read(draft.copies);
onFiles("enrol-photo", (files) => {
  byId("enrol-face").value = "";
  read(copied(files));
});
dialog.onclose = () => {
  if (dialog.open) return; // the event comes late, and it has been opened again
  draft.reading?.cancel();
  draft = {};
  byId("enrol-fields").disabled = false;
  draw();
};
