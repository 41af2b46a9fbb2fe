// Calls to the service, and small pieces of the page. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const words = (name) => name.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** One of the service's reasons, pointing to this page's fields in place of the command line's options. */
export const sentence = (reason) => capital(reason.replace(/with --(face N|region.*)/, "under Options"));

export function say(id, text = "", kind = "") {
  Object.assign(byId(id), { textContent: text, className: `status ${kind}` });
}

export function complain(id, error) {
  if (error.name !== "AbortError") say(id, sentence(error.message), "error");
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
    throw signal?.aborted ? error : new Error("the service did not answer; check that it is running");
  });
  if (response.status === 401) dispatchEvent(new Event("refused"));
  if (!response.ok) {
    const failure = await response.json().catch(() => ({ reason: `the server answered ${response.status}` }));
    throw Object.assign(new Error(failure.reason), { status: response.status });
  }
  return response.headers.get("Content-Type") === "image/png" ? response.blob() : response.json();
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
