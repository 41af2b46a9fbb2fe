// Signing in, and choosing the view.

import { byId, call, complain, say } from "./common.js";
import "./verify.js";

let signedIn = false;

function show() {
  const chosen = location.hash === "#composite" ? "composite" : "verify";
  const view = signedIn ? chosen : "";
  byId("sign-in").hidden = signedIn;
  byId("sign-out").hidden = document.querySelector("nav").hidden = !signedIn;
  for (const link of document.querySelectorAll("nav a")) {
    const name = link.hash.slice(1);
    link.ariaCurrent = name === view ? "page" : null;
    byId(`${name}-view`).hidden = name !== view;
  }
  if (view === "composite") import("./composite.js").then(({ openComposite }) => openComposite());
  if (!signedIn) byId("token").focus();
}

async function signIn() {
  try {
    const system = await call("GET", "system");
    byId("system").textContent = `System ${system.name} · ${system.fingerprint}`;
    byId("odds").placeholder = Math.round(1 / system.target_fmr);
    say("sign-in-status");
    signedIn = true;
  } catch (error) {
    if (error.status !== 401) complain("sign-in-status", error);
  }
  show();
}

byId("sign-in").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("token", encodeURIComponent(byId("token").value.trim()));
  byId("token").value = "";
  signIn();
};

byId("sign-out").onclick = () => {
  sessionStorage.clear();
  location.reload(); // and so forget the faces too
};

addEventListener("refused", () => {
  sessionStorage.clear();
  signedIn = false;
  say("sign-in-status", "That token is wrong, or has been revoked.", "error");
  show();
});
addEventListener("hashchange", show);

if (sessionStorage.getItem("token")) signIn();
else show();
