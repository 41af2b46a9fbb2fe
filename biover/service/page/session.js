// The token that this tab holds, and what it allows.

import { call } from "./common.js";

const RECHECK_MS = 30_000;

/** Once signed in, the answers of /v1/access and /v1/system. */
export const session = { access: null, system: null };

export async function signIn() {
  session.system = await call("GET", "system");
  session.access = await call("GET", "access");
  // So that a revoked token clears an idle screen too. Other failures show when someone next acts.
  setInterval(() => call("GET", "access").catch(() => {}), RECHECK_MS);
}

/** Only a reload is sure to forget every face, file and verdict. */
export function signOut(notice = "") {
  sessionStorage.clear();
  sessionStorage.setItem("notice", notice);
  document.body.hidden = true;
  location.reload();
}
