// A passport or an enrolled id on the left, and the verdict on a still or clip on the right.

import { byId, call, capital, complain, element, latest, multipart, say, sentence, words } from "./common.js";

const SYMBOLS = { degrees: "°", "%": "%" };
const SELECTION = ["region", "start", "end"];

let reference = {}; // a photo or an id
let probes = [];
const newReference = latest();
const newVerdict = latest();

const subjectPath = (id) => `subjects/${encodeURIComponent(id)}`;
const figure = (number, digits = 3) => number.toLocaleString("en", { maximumSignificantDigits: digits });

function faces(pictures) {
  return pictures.map(({ image, label }) =>
    element("figure", {}, element("img", { src: image, alt: "" }), element("figcaption", {}, words(label))),
  );
}

function checkRow({ name, value, unit, limit, passed }) {
  return element(
    "tr",
    { className: passed ? "passed" : "warning" },
    element("th", { scope: "row" }, capital(words(name))),
    element("td", {}, figure(value, 4) + (SYMBOLS[unit] ?? ` ${unit}`)),
    element("td", { className: "quiet" }, limit),
    element("td", {}, element("span", { className: "badge" }, passed ? "OK" : "Warning")),
  );
}

/** Forget the last person before anything is known of the next. */
function changeReference(next) {
  reference = next;
  byId("portrait").hidden = true;
  byId("enrol").disabled = !next.photo;
  say("passport-status");
  say("subject-status");
  judge();
  return newReference();
}

async function usePassport(photo) {
  const signal = changeReference({ photo });
  say("passport-status", `Reading ${photo.name}`, "busy");
  try {
    const portrait = await call("POST", "portrait", multipart({ photo, face: byId("face").value }), signal);
    byId("portrait-image").src = portrait.image;
    byId("checks").replaceChildren(...portrait.checks.map(checkRow));
    byId("views").replaceChildren(...faces(portrait.views));
    byId("portrait").hidden = false;
    say("passport-status");
  } catch (error) {
    if (error.status === 403) say("passport-status", `Using ${photo.name}. This token can't see its check.`);
    else complain("passport-status", error);
  }
}

async function useId(id) {
  const signal = changeReference({ id });
  try {
    await call("GET", subjectPath(id), undefined, signal);
  } catch (error) {
    if (error.status !== 403) return complain("subject-status", error); // a token may be for verifying alone
  }
  say("subject-status", `Stills and clips are now checked against ${id}.`);
}

async function enrol(id) {
  const enrolling = reference;
  say("subject-status", "Enrolling", "busy");
  try {
    const body = multipart({ photo: enrolling.photo, face: byId("face").value });
    const subject = await call("PUT", subjectPath(id), body);
    say("subject-status", `Enrolled ${enrolling.photo.name} as ${subject.id}.`);
  } catch (error) {
    complain("subject-status", error.status === 409 ? new Error(`somebody is already enrolled as ${id}`) : error);
  }
}

async function judge() {
  const signal = newVerdict();
  const { photo, id } = reference;
  byId("result").hidden = true;
  if (!probes.length) return;
  if (!photo && !id) return say("probe-status", "Now drop in a passport, or give an id.");
  const invalid = byId("options").querySelector(":invalid");
  if (invalid) return say("probe-status", `${invalid.labels[0].textContent.trim()}: ${invalid.validationMessage}`, "error");
  const names = probes.map((file) => file.name).join(", ");
  say("probe-status", `Checking ${names}`, "busy");
  const fields = { probe: probes, evidence: true, fmr: byId("odds").value && String(1 / byId("odds").value) };
  for (const name of SELECTION) fields[name] = byId(name).value;
  try {
    const verdict = photo
      ? await call("POST", "compare", multipart({ ...fields, photo, face: byId("face").value }), signal)
      : await call("POST", `${subjectPath(id)}/verify`, multipart(fields), signal);
    showVerdict(verdict, names, photo ? photo.name : id);
    say("probe-status");
  } catch (error) {
    complain("probe-status", error);
  }
}

function showVerdict(verdict, probe, against) {
  const evidence = verdict.evidence ?? [];
  const terms = Object.entries(figures(verdict)).filter(([, text]) => text);
  byId("verdict").className = verdict.outcome;
  byId("outcome").textContent = capital(words(verdict.outcome));
  byId("reason").textContent = `${sentence(verdict.reason)}.`;
  byId("compared").replaceChildren(element("bdi", {}, probe), " against ", element("bdi", {}, against));
  byId("figures").replaceChildren(
    ...terms.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text))),
  );
  byId("frames").replaceChildren(...faces(evidence));
  byId("frames-heading").hidden = !evidence.length;
  byId("result").hidden = false;
}

function figures({ score, log10_lr: logRatio, condition, span, people, frames_lost: lost }) {
  return {
    Score: score !== null && score.toFixed(3),
    Evidence: logRatio !== null && `${figure(10 ** Math.abs(logRatio), 2)} to 1 ${logRatio < 0 ? "against" : "for"}`,
    "Face height": condition && `${Math.round(condition.size)} px`,
    "Head turned": condition && `${Math.abs(Math.round(condition.yaw))}°`,
    Sharpness: condition?.sharpness.toFixed(2),
    "In the clip": span && `${span[0].toFixed(1)} to ${span[1].toFixed(1)} s`,
    "People in view": people > 1 && String(people),
    "Damaged frames": lost && String(lost),
  };
}

/** Files come by the chooser, which the keyboard reaches, or by a drop on its label. */
function onFiles(id, use) {
  const input = byId(id);
  const zone = input.parentElement;
  input.onchange = () => {
    if (input.files.length) use([...input.files]);
    input.value = ""; // so that the same name can be chosen again
  };
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    zone.classList.remove("over");
    if (event.dataTransfer.files.length) use([...event.dataTransfer.files]);
  };
}

// Otherwise the browser would leave the page to show a dropped file.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

onFiles("passport", ([photo, ...others]) => {
  byId("face").value = "";
  if (!others.length) return usePassport(photo);
  changeReference({});
  say("passport-status", "Drop one passport at a time.", "error");
});
onFiles("probe", (files) => {
  probes = files;
  for (const name of SELECTION) byId(name).value = ""; // they described the last capture
  judge();
});
byId("subject").onsubmit = (event) => {
  event.preventDefault();
  (event.submitter === byId("enrol") ? enrol : useId)(byId("id").value);
};
for (const name of ["odds", ...SELECTION]) byId(name).onchange = judge;
byId("face").onchange = () => reference.photo && usePassport(reference.photo);
