// Signing in, and choosing the view.

import { byId, complain, say } from "./common.js";
import { openPeople } from "./people.js";
import { session, signIn, signOut } from "./session.js";
import { openVerify } from "./verify.js";

const REFUSED = "That token is wrong, or has been revoked.";
const VIEWS = {
  verify: openVerify,
  people: openPeople,
  composite: async () => (await import("./composite.js")).openComposite(),
};

function show() {
  const { access } = session;
  byId("sign-in").hidden = Boolean(access);
  byId("account").hidden = !access;
  if (!access) return byId("token").focus();
  byId("token-name").textContent = `Signed in as ${access.name}`;
  byId("views").hidden = access.verify_only;
  const asked = location.hash.slice(1);
  const view = Object.hasOwn(VIEWS, asked) && !access.verify_only ? asked : "verify";
  for (const link of byId("views").children) {
    const name = link.hash.slice(1);
    link.ariaCurrent = name === view ? "page" : null;
    byId(`${name}-view`).hidden = name !== view;
  }
  VIEWS[view]();
}

async function enter() {
  try {
    await signIn();
  } catch (error) {
    if (error.status !== 401) complain("sign-in-status", error);
  }
  show();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", encodeURIComponent(byId("token").value.trim()));
  byId("token").value = "";
  enter();
};
byId("sign-out").onclick = () => signOut();

addEventListener("refused", () => {
  if (session.access) return signOut(REFUSED);
  sessionStorage.clear();
  say("sign-in-status", REFUSED, "error");
});
addEventListener("hashchange", () => {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  show();
});
for (const button of document.querySelectorAll("dialog .close")) button.onclick = () => button.closest("dialog").close();

say("sign-in-status", sessionStorage.getItem("notice") ?? "", "error");
sessionStorage.removeItem("notice");
if (sessionStorage.getItem("token")) enter();
else show();
