// Files that are chosen or dropped.

import { byId } from "./common.js";
import { session } from "./session.js";

/**
 * Copies in memory. A browser otherwise reads a file each time that it is sent, when it may have been
 * moved, or overwritten by a camera with somebody else's picture.
 */
export async function copied(files) {
  const limit = session.access.max_mb;
  if (files.reduce((bytes, file) => bytes + file.size, 0) > limit * 2 ** 20) {
    throw new Error(`That is over this service's limit of ${limit} MB. Use a shorter clip or a smaller file`);
  }
  return Promise.all(files.map(copy));
}

async function copy(file) {
  try {
    return new File([await file.arrayBuffer()], file.name);
  } catch {
    throw new Error(`The file ${file.name} can't be read: it was moved or changed, or is a folder. Choose it again`);
  }
}

/** Files come by the chooser, which the keyboard reaches, or by a drop anywhere on the zone around it. */
export function onFiles(id, use) {
  const input = byId(id);
  const zone = input.closest(".zone");
  input.onchange = () => {
    if (input.files.length) use([...input.files]);
    input.value = ""; // so that the same name can be chosen again
  };
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = (event) => {
    event.preventDefault();
    event.stopPropagation();
    zone.classList.remove("over");
    use([...event.dataTransfer.files]);
  };
}

// A portrait that was dragged onto step 2 would match itself.
addEventListener("dragstart", (event) => {
  if (event.target instanceof HTMLImageElement) event.preventDefault();
});
// Otherwise the browser would leave the page to show a dropped file.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
