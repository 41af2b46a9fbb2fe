// One enrolled person, in a dialog: renew, suspend, replace or remove them.

import { byId, call, complain, moment, named, say, showImage, terms } from "./common.js";
import { openEnrol } from "./enrol.js";
import { announceChange, endOfDay, fetchSubject, resetDate, standing, subjectPath, until } from "./subjects.js";
import { Task } from "./task.js";
import { useId } from "./verify.js";

const dialog = byId("person-dialog");
let opened = null; // the task that fetches the person who is shown

export function openPerson(id) {
  opened?.cancel();
  opened = new Task(
    (signal) => fetchSubject(id, signal),
    ({ error }) => {
      if (error) complain("person-status", error);
      else say("person-status");
      draw();
    },
  );
  byId("person-title").replaceChildren(named(id));
  resetDate(byId("renew-until"));
  say("person-status", "Looking them up", "busy");
  draw();
  dialog.showModal();
}

function draw() {
  const { subject, image } = opened?.value ?? {};
  showImage("person-image", image);
  byId("person-actions").disabled = !subject;
  byId("person-facts").replaceChildren(...terms(subject ? facts(subject) : {}));
  byId("suspend").textContent = subject?.suspended ? "Resume" : "Suspend";
}

function facts(subject) {
  return {
    Enrolment: standing(subject),
    Since: moment(subject.enrolled),
    Until: until(subject),
    Photos: subject.portraits ? subject.photos > 1 && `${subject.photos}, of which this is the first` : "None was kept",
  };
}

/** Send one change at a time. `done` is given the answer, unless the dialog has closed meanwhile. */
async function change(method, fields, done) {
  const own = opened;
  const { id } = own.value.subject;
  if (own.sending) return;
  own.sending = true;
  try {
    const answer = await call(method, subjectPath(id), fields && JSON.stringify(fields));
    if (own === opened) done(answer);
  } catch (error) {
    if (own === opened) complain("person-status", error);
  }
  own.sending = false;
  announceChange();
}

function amend(fields, news) {
  change("PATCH", fields, (subject) => {
    opened.value.subject = subject;
    say("person-status", news);
    draw();
  });
}

function leave(news) {
  dialog.close();
  say("people-news", news);
}

byId("renew").onsubmit = (event) => {
  event.preventDefault();
  amend({ expires: endOfDay(byId("renew-until")) }, "Renewed.");
};
byId("never").onclick = () => amend({ expires: "never" }, "Renewed, with no end date.");
byId("suspend").onclick = (event) => {
  if (event.detail > 1) return; // a double click would undo itself
  const suspended = !opened.value.subject.suspended;
  amend({ suspended }, suspended ? "Suspended. They will not match until you resume them." : "Resumed.");
};
byId("check-them").onclick = () => {
  useId(opened.value.subject.id);
  dialog.close();
  location.hash = "verify";
};
byId("replace").onclick = () => {
  openEnrol({ existing: opened.value, enrolled: ({ id }) => leave(`Replaced the photo of ${id}.`) });
};
byId("remove").onclick = () => {
  byId("remove-name").replaceChildren(named(opened.value.subject.id));
  byId("remove-dialog").showModal();
};
byId("remove-yes").onclick = (event) => {
  if (event.detail > 1) return; // the rest of a double click on Remove is no answer
  const { id } = opened.value.subject;
  byId("remove-dialog").close();
  change("DELETE", undefined, () => leave(`Removed ${id}.`));
};
dialog.onclose = () => {
  if (dialog.open) return; // the event comes late, and it has been opened again
  opened.cancel();
  opened = null;
  draw();
};
