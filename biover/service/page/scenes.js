// The capture, with everyone in it marked. Each mark is a button that chooses that person.

import { byId, element } from "./common.js";

export const everyone = (scenes) => scenes.flatMap((scene) => scene.marks);

let drawn = [];

/** Only a verdict in hand says who was judged. `choose` is given a mark and its scene. */
export function drawScenes(scenes, verdict, choose) {
  if (drawn[0] === scenes && drawn[1] === verdict) return;
  drawn = [scenes, verdict];
  const focused = byId("scenes").contains(document.activeElement) && document.activeElement.id;
  // The judged person's frame leads.
  const leads = (scene) => scene.marks.some((mark) => mark.judged);
  const ordered = scenes.toSorted((one, other) => leads(other) - leads(one));
  byId("scenes").classList.toggle("several", everyone(scenes).length > 1);
  byId("scenes").replaceChildren(...ordered.map((scene) => sceneFigure(scene, verdict, choose)));
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function sceneFigure(scene, verdict, choose) {
  const image = element("img", { src: scene.image, alt: "The capture" });
  const marks = scene.marks.toSorted((one, other) => one.box.x - other.box.x);
  const buttons = marks.map((mark) => markButton(mark, scene, verdict, choose));
  const frame = element("div", { className: "scene" }, image, ...buttons);
  frame.style.setProperty("--shape", scene.width / scene.height);
  const faces = marks.map((mark) => closeUp(mark, verdict));
  const time = scene.time > 0 ? [`At ${scene.time.toFixed(1)} s`] : [];
  return element("figure", {}, frame, element("figcaption", {}, ...faces, ...time));
}

/** A distant face is too small to know or to tap. The keyboard reaches the mark itself. */
function closeUp(mark, verdict) {
  const image = element("img", { src: mark.face, alt: "" });
  const className = `close-up ${mark.judged && verdict ? verdict.outcome : ""}`;
  return element("label", { className, htmlFor: `person-${mark.person}` }, image, String(mark.person));
}

function markButton(mark, scene, verdict, choose) {
  const judged = Boolean(verdict) && mark.judged;
  const button = element(
    "button",
    {
      type: "button",
      id: `person-${mark.person}`,
      className: judged ? `mark ${verdict.outcome}` : "mark",
      ariaLabel: `Check person ${mark.person} alone`,
      ariaCurrent: judged ? "true" : null,
      onclick: () => choose(mark, scene),
    },
    element("span", {}, judged ? `Person ${mark.person}` : String(mark.person)),
  );
  const { x, y, width, height } = mark.box;
  const [across, down] = [scene.width / 100, scene.height / 100];
  Object.assign(button.style, {
    left: `${x / across}%`,
    top: `${y / down}%`,
    width: `${width / across}%`,
    height: `${height / down}%`,
  });
  return button;
}

/** A region about a face that leaves them room to sway, and stops halfway to anyone beside them. */
export function regionAround(mark, scene) {
  const centre = ({ box }) => [box.x + box.width / 2, box.y + box.height / 2];
  const [x, y] = centre(mark);
  const gaps = scene.marks
    .filter((other) => other !== mark)
    .map(centre)
    .map(([otherX, otherY]) => Math.max(Math.abs(otherX - x), Math.abs(otherY - y)) / 2);
  const reach = Math.max(Math.min(mark.box.height, ...gaps), 1);
  return [x - reach, y - reach, 2 * reach, 2 * reach].map(Math.round).join(", ");
}
