// Behaviour that every page shares. Pages ask for it with data- attributes,
// since the CSP forbids inline script.
"use strict";

const promptlab = {
  announce(text) {
    document.getElementById("announcer").textContent = text;
  },
  alert(text) {
    document.getElementById("alert").textContent = text;
  },
  async copy(text) {
    if (navigator.clipboard) return navigator.clipboard.writeText(text);
    // Plain HTTP on a team's network has no clipboard API.
    const field = Object.assign(document.createElement("textarea"), {
      value: text,
      className: "visually-hidden",
    });
    document.body.append(field);
    field.select();
    document.execCommand("copy");
    field.remove();
  },
};

document.documentElement.classList.add("js");
document
  .querySelector('.sidebar [aria-current="page"]')
  ?.scrollIntoView({ block: "nearest", inline: "center" });

document.addEventListener("click", async (event) => {
  if (event.target.closest("#alert")) promptlab.alert("");
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.querySelector(button.dataset.copy);
  await promptlab.copy(
    source.type === "application/json"
      ? JSON.parse(source.text)
      : (source.value ?? source.textContent),
  );
  promptlab.announce("Copied.");
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied ✓";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
});

// Signing in again, in any tab, replaces the token that this page was drawn with.
function renewCsrfToken() {
  const token = /(?:^|; )promptlab_csrf=(\w+)/.exec(document.cookie)?.[1];
  if (!token) return null;
  for (const field of document.getElementsByName("csrfmiddlewaretoken")) field.value = token;
  return token;
}

for (const name of ["click", "keydown", "submit"])
  document.addEventListener(name, renewCsrfToken, true);

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = renewCsrfToken();
  if (!token) return;
  detail.headers["X-CSRFToken"] = token;
  if (detail.formData.has("csrfmiddlewaretoken")) detail.formData.set("csrfmiddlewaretoken", token);
});

document.addEventListener(
  "submit",
  (event) => {
    const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
    if (question && !confirm(question)) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

// The second click of a double click would replace the page that shows a secret once.
document.addEventListener("submit", (event) => {
  const { dataset } = event.target;
  if (!("once" in dataset)) return;
  if (dataset.once) return event.preventDefault();
  dataset.once = "sent";
  setTimeout(() => (dataset.once = ""), 3000);
});

// A form's text comes back if sending it ended at the sign-in form or on an error page.
const KEPT_FORM = "promptlab.kept-form";

document.addEventListener("submit", ({ target: form, defaultPrevented }) => {
  if (!("keep" in form.dataset) || defaultPrevented) return;
  // `seen` goes with the text, or a colleague's change in the meantime would pass for read.
  const kept = "textarea, select, input:is([type=text], :not([type]), [name=seen])";
  const fields = [...form.querySelectorAll(kept)];
  const values = fields.map(({ name, value }) => [name, value]);
  sessionStorage.setItem(KEPT_FORM, JSON.stringify({ path: location.pathname, values }));
});

function restoreKeptForm() {
  const kept = JSON.parse(sessionStorage.getItem(KEPT_FORM));
  if (!kept) return;
  if (document.querySelector("[data-interruption]"))
    return sessionStorage.setItem(KEPT_FORM, JSON.stringify({ ...kept, lost: true }));
  const form = kept.path === location.pathname && document.querySelector("form[data-keep]");
  if (form || !kept.lost) sessionStorage.removeItem(KEPT_FORM);
  if (!form || !kept.lost) return;
  for (const [name, value] of kept.values)
    if (form.elements[name]) form.elements[name].value = value;
  promptlab.alert("What you typed was not saved, so it is back in the form.");
}

document.addEventListener("change", (event) => {
  if (event.target.matches("form[data-submit-on-change] select")) event.target.form.requestSubmit();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  // A form that comes back with its errors is shown like any other fragment.
  if (
    detail.xhr.status === 422 &&
    detail.xhr.getResponseHeader("Content-Type")?.startsWith("text/html")
  ) {
    Object.assign(detail, { shouldSwap: true, isError: false });
  }
});

document.addEventListener("htmx:afterSwap", () => {
  promptlab.alert("");
  for (const element of document.querySelectorAll("[data-announce]")) {
    promptlab.announce(element.dataset.announce);
    delete element.dataset.announce;
  }
});

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained =
    xhr.getResponseHeader("Content-Type")?.startsWith("text/plain") && xhr.responseText;
  promptlab.alert(
    `${explained || `The server answered ${xhr.status}.`} What you typed is still here.`,
  );
  if (xhr.status !== 401) return;
  const link = Object.assign(document.createElement("a"), {
    href: xhr.getResponseHeader("Location"),
    target: "_blank",
    textContent: "Sign in in a new tab, then carry on in this one.",
  });
  document.getElementById("alert").append(link);
});

document.addEventListener("htmx:sendError", () => {
  promptlab.alert("The server cannot be reached. What you typed is still here.");
});

// Last, since a browser that blocks storage throws here.
restoreKeptForm();
