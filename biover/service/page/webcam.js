// The browser's own camera, in a dialog. It is on only while that is open.

import { byId, say } from "./common.js";

const CLIP_MS = 4000;
const PROBLEMS = {
  NotAllowedError: "The browser may not use the camera. Allow it beside the address bar, then try again.",
  NotFoundError: "This device has no camera. Use another camera, or a file.",
};
const dialog = byId("webcam-dialog");
const video = byId("webcam-video");
let opening = null; // `{use, facing}` while the dialog is open

/** `use` is given the picture or clip as a file. */
export function openWebcam(use) {
  dialog.showModal();
  start({ use, facing: "environment" });
}

async function start(own) {
  stop();
  opening = own;
  if (!navigator.mediaDevices) {
    return say("webcam-status", "Browsers keep their camera from a page without https. Tell whoever runs it.", "error");
  }
  say("webcam-status", "Starting the camera", "busy");
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: own.facing, width: 1280 } });
    if (opening !== own) return release(stream);
    video.srcObject = stream;
    await video.play();
    const devices = await navigator.mediaDevices.enumerateDevices();
    if (opening !== own) return;
    byId("webcam-switch").hidden = devices.filter(({ kind }) => kind === "videoinput").length < 2;
    byId("webcam-actions").disabled = false;
    byId("webcam-still").focus();
    say("webcam-status", "Ask them to face the camera.");
  } catch (error) {
    const problem = PROBLEMS[error.name] ?? "The camera did not start. Close other programs that use it, then try again.";
    if (opening === own) say("webcam-status", problem, "error");
  }
}

function release(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}

function stop() {
  release(video.srcObject);
  video.srcObject = opening = null;
  byId("webcam-actions").disabled = true;
}

/** What was taken is used only if the dialog has stayed open since, and so is of the same person. */
async function take(name, record) {
  const own = opening;
  byId("webcam-actions").disabled = true;
  const blob = await record();
  if (opening !== own || !dialog.open) return;
  dialog.close();
  own.use([new File([blob], name)]);
}

function still() {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 });
}

function clip() {
  say("webcam-status", "Filming. Ask them to turn their head slowly", "busy");
  const recorder = new MediaRecorder(video.srcObject);
  recorder.start();
  setTimeout(() => recorder.stop(), CLIP_MS);
  return new Promise((resolve) => (recorder.ondataavailable = (event) => resolve(event.data)));
}

byId("webcam-still").onclick = () => take("This device's picture", still);
byId("webcam-clip").onclick = () => take("This device's clip", clip);
byId("webcam-switch").onclick = () => start({ ...opening, facing: opening.facing === "user" ? "environment" : "user" });
dialog.onclose = stop;
