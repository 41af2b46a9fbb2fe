// What happened and what to do next, in a guard's words, by the service's code.

const CLOSER = "Ask them to come closer and face the camera, then take another picture.";
const OTHER_CHECK = "check their identity another way";
const BY_CODE = {
  no_face: `No face was found. ${CLOSER}`,
  poor_probe: `The face is too small, blurred or turned away. ${CLOSER}`,
  borderline: `The picture is not clear enough to say. ${CLOSER}`,
  too_many_people: "Too many people are in view. Take a closer picture, or choose the one person.",
  not_nearest:
    "The face that looks right is behind someone else, or is a picture that someone carries. " +
    "Ask them to stand in front, then take another picture.",
  not_alone: "Someone else is standing as near. Ask them to come one at a time, then take another picture.",
  no_head_turn: "They must be seen to move. Film them while they face the camera and slowly turn their head.",
  too_far_for_liveness: "They are too far away. Film them closer, while they slowly turn their head.",
  spoof: `This looks like a print, a screen or a mask. Look at the person yourself, and ${OTHER_CHECK}.`,
  camera_frozen: "The camera's picture is frozen. Try again, or use another camera.",
  camera_unavailable: "The camera is not sending pictures. Try again, or use another camera.",
  uncalibrated: `This service is not set up to give an answer. Tell whoever runs it, and ${OTHER_CHECK}.`,

  no_reference_face: "No face was found in the passport. Scan its photo page again.",
  ambiguous_reference: "The passport shows several faces. Say which is the holder's.",
  no_such_face: "The passport does not show that many faces. Say which is the holder's.",
  reference_too_small: "The passport photo is too small. Scan it again, closer or at a higher resolution.",
  reference_blurred: "The passport photo is blurred. Scan it again, and hold it still.",
  reference_badly_lit: "The passport photo is too dark or too bright. Scan it again in even light.",

  unknown_id: "Nobody is enrolled under this id. Check the spelling and the capitals, or use their passport.",
  expired: "Their enrolment has expired, so it can't be checked. Have it renewed, or use their passport.",
  suspended: "Their enrolment is suspended, so it can't be checked. Refer them to your supervisor.",
  too_loose: "That would let in more strangers than this service allows. Raise or clear it under Options.",

  unreachable: "The service did not answer. Check the network, then try again.",
  forbidden: "Your token does not allow this. Ask whoever runs the service.",
  busy: "The service is busy. Try again in a moment.",
  rate_limited: "The service is busy. Try again in a moment.",
  upload_stalled: "The upload stalled. Check the network, then try again.",
  upload_too_large: "The files are too large for this service. Use a shorter clip.",
  time_limit: "It took too long. Try again, or use a shorter clip.",
};

/** Takes an error or an inconclusive verdict. A plugin's own code has only the plugin's words. */
export function advice({ code, status, message, reason = message }) {
  if (Object.hasOwn(BY_CODE, code)) return BY_CODE[code];
  // These reasons are for an administrator, and may name commands.
  if (status >= 500) return `The service has a fault (${code ?? status}). Tell whoever runs it.`;
  const plain = reason
    .replace("; see /openapi.json", "")
    .replace(/\bthe reference\b/g, "the passport photo")
    .replace(/\bthe probe\b/g, "the still or clip")
    .replace(/\bprobe (?=\d)/g, "file ");
  return plain.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/\.?$/, ".");
}
