// The verify view. Its controls change the desk, and it is drawn again from the desk after each change.

import { captureName, claimName, drawBanner } from "./banner.js";
import { byId, element, moment, named, showImage, terms } from "./common.js";
import { check, desk, dropCheck, lookUp, passportOf, problemWith, setCapture, setClaim, withReport } from "./desk.js";
import { drawPortraitDetails, drawVerdictDetails, portraitWarning } from "./details.js";
import { openEnrol } from "./enrol.js";
import { onFiles } from "./files.js";
import { clearSelection, drawOptions, prepareOptions, readOptions } from "./options.js";
import { drawScenes, everyone, regionAround } from "./scenes.js";
import { session } from "./session.js";
import { needsFace, standing, until } from "./subjects.js";
import { openWebcam } from "./webcam.js";

const NO_SCENES = [];

export function openVerify() {
  const { access } = session;
  prepareOptions();
  byId("cameras").replaceChildren(...access.cameras.map(cameraButton));
  byId("webcam").hidden = byId("probe").parentElement.hidden = !access.uploads;
  draw();
  byId("id").focus();
}

function cameraButton(camera) {
  return element("button", { type: "button", onclick: () => useCapture({ camera }) }, `Camera ${camera}`);
}

function draw() {
  const { claim } = desk;
  const verdict = claim?.capture?.check?.value;
  drawBanner(desk);
  drawClaim(claim, verdict);
  drawCapture(claim, verdict);
  drawVerdictDetails(verdict);
  byId("report").hidden = !verdict || session.access.verify_only;
  drawOptions();
}

function drawClaim(claim, verdict) {
  const found = claim?.lookUp?.value;
  const passport = Boolean(claim?.file);
  byId("by-id").hidden = passport;
  byId("by-passport").hidden = !passport;
  byId("passport-name").replaceChildren(passport ? named(claimName(claim)) : "");
  byId("enrol").hidden = !(passport && found?.image);
  byId("which-face").hidden = !(claim?.face || needsFace(claim?.lookUp?.error) || needsFace(claim?.capture?.check?.error));
  // The verdict's portrait is the very one that was compared, even if someone has just replaced it.
  const image = verdict?.portrait ?? found?.image;
  showImage("portrait", image);
  byId("claim-facts").replaceChildren(...terms(found?.subject ? facts(found.subject) : {}));
  byId("claim-note").textContent = found && !image ? whyNoPortrait(claim) : portraitWarning(found);
  drawPortraitDetails(found);
}

const facts = (subject) => ({ Enrolment: standing(subject), Since: moment(subject.enrolled), Until: until(subject) });

function whyNoPortrait(claim) {
  if (claim.file) return "The photo shows once it has been checked.";
  return session.access.verify_only ? "Your token can't see enrolled photos." : "No photo of them was kept.";
}

function drawCapture(claim, verdict) {
  const capture = claim?.capture;
  const scenes = capture?.scenes ?? NO_SCENES;
  byId("sources").disabled = !claim || Boolean(problemWith(claim));
  byId("no-capture").hidden = scenes.length > 0;
  byId("no-capture").replaceChildren(capture ? named(captureName(capture)) : "Their picture will show here.");
  byId("choose-hint").hidden = everyone(scenes).length < 2;
  byId("everyone").hidden = !capture?.check?.person;
  drawScenes(scenes, verdict, choose);
}

function useClaim(claim, notice) {
  if (desk.claim?.capture) clearSelection();
  byId("face").value = claim?.face ?? "";
  setClaim(claim, notice);
}

/** Begin a check of this enrolled person. */
export function useId(id) {
  byId("id").value = id;
  useClaim({ id });
  lookUp();
}

function usePassport(files) {
  byId("id").value = "";
  if (files.length !== 1) return useClaim(null, "Give one passport at a time, as a file.");
  useClaim({ file: files[0] });
  lookUp();
  byId("claim-heading").focus(); // the id's field has gone, and may have had the focus
}

function useCapture(capture) {
  if (!desk.claim) return setCapture(null, "First give their id or passport, then their picture.");
  if (capture.files?.length === 0) return setCapture(null, "That was not a file. Save it, then drop it here.");
  setCapture(capture);
  run();
}

function run(person) {
  const capture = desk.claim?.capture;
  const options = capture && readOptions(capture);
  if (options) check(options, person);
}

/** A camera can't be rewound, so it watches that spot again. */
function choose(mark, scene) {
  const { camera } = desk.claim.capture;
  if (!camera) return run(mark.person);
  byId("region").value = regionAround(mark, scene);
  useCapture({ camera });
}

function nextPerson() {
  byId("id").value = "";
  clearSelection();
  useClaim(null);
  byId("id").focus();
}

function saveReport({ report }) {
  const href = URL.createObjectURL(new Blob([report], { type: "text/html" }));
  const time = desk.claim.capture.check.time.toISOString().slice(0, 19).replaceAll(":", "-");
  element("a", { href, download: `case-${time}Z.html` }).click();
  URL.revokeObjectURL(href);
  byId("report").focus();
}

function onSubmit(id, act) {
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    act();
  };
}

// The field is the claim, from its first keystroke.
byId("id").oninput = () => {
  const id = byId("id").value.trim();
  useClaim(id ? { id } : null);
};
byId("id").onchange = lookUp;
onSubmit("by-id", () => {
  lookUp();
  byId("id").select(); // so that the next badge to be scanned replaces it
});
onSubmit("which-face", () => {
  const { file, copy } = desk.claim;
  useClaim({ file, copy, face: byId("face").value });
  lookUp();
});
byId("face").oninput = () => setCapture(null);
onFiles("passport", usePassport);
onFiles("probe", (files) => useCapture({ files }));
addEventListener("drop", () => {
  if (byId("verify-view").hidden) return;
  setCapture(null, "That file was not used. Drop a passport on step 1, or their picture on step 2.");
});

byId("option-fields").oninput = () => {
  const capture = desk.claim?.capture;
  if (capture) capture.scenes = NO_SCENES; // other options find other people
  dropCheck();
};
onSubmit("option-fields", run);

byId("webcam").onclick = () => {
  setCapture(null);
  openWebcam((files) => useCapture({ files }));
};
byId("enrol").onclick = async () => {
  const { claim } = desk;
  openEnrol({ file: await passportOf(claim), face: claim.face, enrolled: ({ id }) => useId(id) });
};
byId("report").onclick = () => withReport(saveReport);
byId("cancel").onclick = () => {
  dropCheck();
  byId("again").focus();
};
byId("again").onclick = byId("everyone").onclick = () => {
  run();
  byId("banner").focus();
};
byId("next").onclick = byId("use-id").onclick = nextPerson;

addEventListener("enrolment", () => desk.claim?.id && nextPerson());
desk.addEventListener("change", draw);

// Paper can't be unfolded.
addEventListener("beforeprint", () => (byId("details").open = true));
