// The composite tool. A face is a seed, moves along prototypes (`levels`), and the controls that are set.

import { byId, call, complain, element, say } from "./common.js";
import { slider } from "./composite-slider.js";

byId("composite-view").innerHTML = await (await fetch("page/composite.html")).text();

const MAX_UNDO = 100;
const TIMEOUT_MS = 20_000;
const blank = (seed) => ({ seed, levels: {}, controls: {} });

// Kept beside the token, so that it survives a reload and goes at sign-out.
const history = JSON.parse(sessionStorage.getItem("composite")) ?? { faces: [blank(0)], place: 0 };
let wanted = history.faces[history.place]; // runs ahead of the history while a slider is held
let shown; // the face on screen, and where it stands on each control
let sliders;
let drawing = false;

export const openComposite = () => go(history.place);

function commit(face) {
  history.faces = [...history.faces.slice(0, history.place + 1).slice(-MAX_UNDO), face];
  go(history.faces.length - 1);
}

function go(place) {
  if (!history.faces[place]) return;
  history.place = place;
  sessionStorage.setItem("composite", JSON.stringify(history));
  // A disabled button would drop the keyboard's focus.
  byId("undo").ariaDisabled = place === 0;
  byId("redo").ariaDisabled = place === history.faces.length - 1;
  byId("composite-seed").value = history.faces[place].seed;
  show(history.faces[place]);
}

/** One face at a time, always for the newest position, so that the picture keeps up with the hand. */
async function show(face) {
  wanted = face;
  placeSliders();
  if (drawing) return;
  byId("composite-image").ariaBusy = drawing = true;
  try {
    while (!same(shown?.face, wanted)) await draw(wanted);
    say("composite-status");
  } catch (error) {
    complain("composite-status", error);
  }
  byId("composite-retry").hidden = same(shown?.face, wanted);
  byId("composite-image").ariaBusy = drawing = false;
}

async function draw(face) {
  const start = { ...face, controls: {} };
  const controls = same(shown?.start, start) ? shown.controls : await ask("POST", "composite/controls", start);
  sliders ??= makeSliders(controls, await ask("GET", "composite"));
  const picture = await ask("POST", "composite", face);
  (await createImageBitmap(picture)).close(); // a broken picture must not replace a good one
  const image = byId("composite-image");
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(picture);
  shown = { face, start, controls };
  byId("save").ariaDisabled = false;
  placeSliders();
  await image.decode();
}

const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
const ask = (method, path, body) => call(method, path, JSON.stringify(body), AbortSignal.timeout(TIMEOUT_MS));

function makeSliders(controls, properties) {
  const make = (group, field, traits) => {
    const made = traits.map((trait) => slider(group, trait, mover(field, trait.name)));
    byId(group).replaceChildren(...made.map(({ view }) => view));
    return made;
  };
  // The smile and the pose are the same in both lists.
  const prototypes = properties.filter(({ name }) => !["smile", "pose"].includes(name));
  return { controls: make("controls", "controls", controls), levels: make("prototypes", "levels", prototypes) };
}

const mover = (field, name) => (amount, done) => {
  const face = { ...wanted, [field]: { ...wanted[field], [name]: amount } };
  if (done) commit(face);
  else show(face);
};

function placeSliders() {
  if (!shown) return;
  sliders.controls.forEach(({ name, place }, index) => place(wanted.controls[name], shown.controls[index].level));
  sliders.levels.forEach(({ name, place }) => place(wanted.levels[name], 0));
}

/** The very file that is on screen, with no new request. */
function save() {
  if (!shown) return;
  element("a", { href: byId("composite-image").src, download: `composite-${shown.face.seed}.png` }).click();
}

byId("undo").onclick = () => go(history.place - 1);
byId("redo").onclick = () => go(history.place + 1);
byId("another").onclick = () => commit({ ...wanted, seed: wanted.seed + 1 });
byId("reset").onclick = () => commit(blank(wanted.seed));
byId("save").onclick = save;
byId("composite-retry").onclick = () => show(wanted);
byId("composite-seed").onchange = ({ target }) => {
  if (target.reportValidity()) commit({ ...wanted, seed: target.valueAsNumber });
};
addEventListener("keydown", (event) => {
  if (byId("composite-view").hidden || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  go(history.place + (event.shiftKey ? 1 : -1));
});
