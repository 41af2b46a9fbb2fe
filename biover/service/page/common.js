// Calls to the service, and small pieces of the page. Text only ever goes in as text.

import { advice } from "./advice.js";

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const figure = (number, digits = 3) => number.toLocaleString("en", { maximumSignificantDigits: digits });
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** An id or a file's name, kept from reordering the words around it. */
export const named = (name) => element("bdi", {}, name);

/** The entries of a description list. One with no text is left out. */
export function terms(facts) {
  return Object.entries(facts)
    .filter(([, text]) => text)
    .map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text)));
}

/** With no picture, the image is emptied as well as hidden. */
export function showImage(id, source) {
  const image = byId(id);
  image.hidden = !source;
  if (!source) image.removeAttribute("src");
  else if (image.src !== source) image.src = source;
}

export function say(id, text = "", kind = "") {
  Object.assign(byId(id), { textContent: text, className: `status ${kind}` });
}

export function complain(id, error) {
  if (error.name !== "AbortError") say(id, advice(error), "error");
}

/** Fields as a multipart body. A list repeats its field, and what is empty is left out. */
export function multipart(fields) {
  const body = new FormData();
  for (const [name, values] of Object.entries(fields)) {
    for (const value of [values].flat()) if (value) body.append(name, value);
  }
  return body;
}

export async function call(method, path, body, signal) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token")}` };
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${path}`, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : Object.assign(new Error(), { code: "unreachable" });
  });
  if (response.status === 401) dispatchEvent(new Event("refused"));
  if (!response.ok) {
    const failure = await response.json().catch(() => ({ reason: `the server answered ${response.status}` }));
    throw Object.assign(new Error(failure.reason), { status: response.status, code: failure.code });
  }
  if (response.status === 204) return null;
  return response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob();
}

/** Gives a new signal each time and aborts the one before, so that a late answer is never shown. */
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}
