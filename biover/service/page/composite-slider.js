// One slider of the composite: its name, its level in words, and a button that keeps or clears the level.

import { capital, element, words } from "./common.js";

/** `move(amount, done)` hears each position, and whether the slider was let go. Clearing gives no amount. */
export function slider(group, { name, levels }, move) {
  const names = Object.keys(levels).map(words);
  const amounts = Object.values(levels);
  const [min, max] = [amounts[0], amounts.at(-1)];
  const inYears = max - min > 10;
  const title = capital(words(name));

  const input = element("input", { type: "range", min, max, step: inYears ? 1 : 0.05, id: `${group}-${name}` });
  input.oninput = () => move(input.valueAsNumber, false);
  input.onchange = () => move(input.valueAsNumber, true);
  const button = element("button", { type: "button" });
  button.onclick = () => move(view.classList.contains("set") ? undefined : input.valueAsNumber, true);
  const reading = element("span", { className: "reading", ariaHidden: true });
  const scale = (inYears ? [min, max] : names).map((mark) => element("span", {}, mark));
  const view = element(
    "div",
    { className: "slider" },
    element("div", {}, element("label", { htmlFor: input.id }, title), reading, button),
    input,
    element("div", { className: "quiet", ariaHidden: true }, ...scale),
  );

  /** A slider that is not set stands where the face itself does. */
  function place(chosen, own) {
    input.value = chosen ?? own;
    const distances = amounts.map((amount) => Math.abs(amount - input.valueAsNumber));
    reading.textContent = inYears ? `about ${input.value}` : names[distances.indexOf(Math.min(...distances))];
    input.ariaValueText = inYears ? reading.textContent : `${reading.textContent}, ${input.value}`;
    const set = view.classList.toggle("set", chosen !== undefined);
    button.textContent = set ? "Clear" : "Keep";
    button.ariaLabel = `${button.textContent} ${words(name)}`;
  }

  return { name, view, place };
}
