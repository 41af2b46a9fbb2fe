// Enrolled people and passports: how they are fetched, and how they are described.

import { call, element, moment, multipart } from "./common.js";
import { session } from "./session.js";

/** A browser would take the ids "." and ".." for folders. The service drops the blank that prevents it. */
const escaped = (id) => encodeURIComponent(id.replace(/^\.\.?$/, "$& "));
export const subjectPath = (id) => `subjects/${escaped(id)}`;

/** A person's entry, with their portrait if one was kept. */
export async function fetchSubject(id, signal) {
  const subject = await call("GET", subjectPath(id), undefined, signal);
  if (!subject.portraits) return { subject };
  return { subject, image: await dataUrl(await call("GET", `portraits/${escaped(id)}`, undefined, signal)) };
}

/** The portrait in a passport, with its checks. A token that may only verify can't ask for it. */
export async function fetchPortrait(photo, face, signal) {
  return session.access.verify_only ? {} : call("POST", "portrait", multipart({ photo, face }), signal);
}

export const needsFace = (error) => ["ambiguous_reference", "no_such_face"].includes(error?.code);

/** Unlike an object URL, this needs no revoking. */
function dataUrl(blob) {
  return new Promise((resolve) => {
    Object.assign(new FileReader(), { onload: (event) => resolve(event.target.result) }).readAsDataURL(blob);
  });
}

/** The code with which the service would refuse their claim, if it would. */
export const barred = ({ expired, suspended }) => (expired ? "expired" : suspended ? "suspended" : null);

/** Neutral for a valid enrolment: green is kept for a match. */
export function standing(subject) {
  const label = { expired: "Expired", suspended: "Suspended" }[barred(subject)];
  return element("span", { className: label ? "badge warning" : "badge" }, label ?? "Valid");
}

export const until = ({ expires }) => (expires ? moment(expires) : "No end date");

/** The end of a date field's day, where the guard is. */
export const endOfDay = (input) => input.value && new Date(`${input.value}T23:59:59`).toISOString();

export function resetDate(input) {
  const now = new Date();
  input.value = "";
  input.min = new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  input.max = "9998-12-31";
}

/** Tell the views that an enrolment may no longer be as they show it. */
export const announceChange = () => dispatchEvent(new Event("enrolment"));
