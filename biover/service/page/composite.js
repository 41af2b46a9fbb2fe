// Maciel and Costeira's composite tool: each slider moves the face along one property's prototype.

import { byId, call, capital, complain, element, say, words } from "./common.js";

byId("composite-view").innerHTML = await (await fetch("page/composite.html")).text();

const history = [{ seed: 0, levels: {} }];
let place = 0; // in the history
let wanted = history[0]; // runs ahead of the history while a slider is held
let shown;
let drawing = false;
let opened = false;
const sliders = new Map();

export async function openComposite() {
  if (opened) return;
  opened = true;
  try {
    const properties = await call("GET", "composite");
    byId("sliders").replaceChildren(...properties.map(slider));
    go(place);
  } catch (error) {
    opened = false;
    complain("composite-status", error);
  }
}

function slider({ name, levels }) {
  const amounts = Object.values(levels);
  const ends = [Object.keys(levels)[0], Object.keys(levels).at(-1)];
  const range = { type: "range", min: amounts[0], max: amounts.at(-1), step: 0.05 };
  const input = element("input", { ...range, id: `slider-${name}` });
  const moved = () => ({ ...wanted, levels: { ...wanted.levels, [name]: input.valueAsNumber } });
  input.oninput = () => show(moved());
  input.onchange = () => commit(moved());
  sliders.set(name, input);
  return element(
    "div",
    { className: "slider" },
    element("label", { htmlFor: input.id }, capital(words(name))),
    input,
    element("div", { className: "quiet" }, ...ends.map((word) => element("span", {}, words(word)))),
  );
}

function commit(face) {
  history.splice(place + 1, Infinity, face);
  go(place + 1);
}

function go(to) {
  if (!history[to]) return;
  place = to;
  for (const [name, input] of sliders) input.value = history[place].levels[name] ?? 0;
  // A disabled button would drop the keyboard's focus.
  byId("undo").ariaDisabled = place === 0;
  byId("redo").ariaDisabled = place === history.length - 1;
  show(history[place]);
}

const render = (face) => call("POST", "composite", JSON.stringify(face));

/** One request at a time, always for the newest position, so that the face keeps up with the hand. */
async function show(face) {
  wanted = face;
  if (drawing) return;
  const image = byId("composite-image");
  image.ariaBusy = drawing = true;
  try {
    while (JSON.stringify(shown) !== JSON.stringify(wanted)) {
      const next = wanted;
      const url = URL.createObjectURL(await render(next));
      URL.revokeObjectURL(image.src);
      image.src = url;
      await image.decode();
      shown = next;
    }
    say("composite-status");
  } catch (error) {
    complain("composite-status", error);
  }
  image.ariaBusy = drawing = false;
}

async function save() {
  try {
    const href = URL.createObjectURL(await render(wanted));
    element("a", { href, download: `composite-${wanted.seed}.png` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    complain("composite-status", error);
  }
}

byId("undo").onclick = () => go(place - 1);
byId("redo").onclick = () => go(place + 1);
byId("another").onclick = () => commit({ ...wanted, seed: wanted.seed + 1 });
byId("reset").onclick = () => commit({ ...wanted, levels: {} });
byId("save").onclick = save;
addEventListener("keydown", (event) => {
  if (byId("composite-view").hidden || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
  event.preventDefault();
  go(place + (event.shiftKey ? 1 : -1));
});
