// The template editor: Ace over the form's textarea,
// with the server's checks marked on their lines.
"use strict";

const form = document.getElementById("editor-form");
const field = document.getElementById("text");
const checks = document.getElementById("checks");
const { Range } = ace.require("ace/range");
const placeKey = `editor:${location.pathname}`;
const typedKey = `typed:${form.getAttribute("action")}`;
const place = JSON.parse(sessionStorage.getItem(placeKey) ?? "{}");
const editor = createEditor();
let markers = [];
let saving = false;

function createEditor() {
  const host = document.createElement("div");
  field.after(host);
  field.hidden = true;
  const created = ace.edit(host, {
    value: field.value,
    theme: { cssClass: "ace-promptlab" },
    useWorker: false,
    tabSize: 2,
    useSoftTabs: true,
    newLineMode: "unix",
    wrap: true,
    showPrintMargin: false,
    showFoldWidgets: false,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "YAML",
    enableBasicAutocompletion: [{ getCompletions }],
    enableLiveAutocompletion: [{ getCompletions }],
  });
  created.session.setMode(templateMode());
  created.renderer.setScrollMargin(8, 8);
  created.commands.removeCommands(["showSettingsMenu", "openCommandPalette", "openCommandPallete"]);
  return created;
}

// YAML, with {{ variables }} and {% tags %} picked out inside block text.
function templateMode() {
  const mode = new (ace.require("ace/mode/yaml").Mode)();
  const tokenizer = mode.getTokenizer();
  const lineTokens = tokenizer.getLineTokens.bind(tokenizer);
  const split = ({ type, value }) =>
    value
      .split(/(\{\{.*?\}\}|\{%.*?%\})/)
      .map((part, index) => ({ type: index % 2 ? "variable" : type, value: part }));
  tokenizer.getLineTokens = (line, state) => {
    const found = lineTokens(line, state);
    const tokens = found.tokens.flatMap((token) =>
      token.type.startsWith("string") ? split(token) : token,
    );
    // Ace colours only the last word of a key such as `sql, postgres:`.
    const key = tokens.findIndex((token) => token.type === "meta.tag");
    if (key > 0 && /^ *[^\s#"'[{-]/.test(line))
      tokens.slice(0, key).forEach((token) => (token.type = "meta.tag"));
    // It also takes a "no" or a number inside a sentence for a value.
    const isSentence = tokens.some(({ type, value }) => type === "text" && /\p{L}/u.test(value));
    if (isSentence)
      tokens
        .filter(({ type }) => type.startsWith("constant"))
        .forEach((token) => (token.type = "text"));
    return { ...found, tokens: tokens.filter((token) => token.value) };
  };
  return mode;
}

// Completion

// The keys that enclose a line, found by indentation.
function enclosingKeys(row, indent) {
  const path = [];
  while (row-- > 0 && indent > 0) {
    const found = /^([ -]*)([^#\s][^:]*):(\s|$)/.exec(editor.session.getLine(row));
    if (found && found[1].length < indent) {
      path.unshift(found[2]);
      indent = found[1].length;
    }
  }
  return path;
}

function isAt(pattern, path) {
  const steps = pattern.split(".").filter(Boolean);
  return (
    steps.length === path.length &&
    steps.every((step, index) => step === "*" || step === path[index])
  );
}

function getCompletions(_editor, session, { row, column }, _prefix, offer) {
  const keys = JSON.parse(document.getElementById("completions").text);
  const line = session.getLine(row);
  const [, lead, ownKey] = /^([ -]*)(?:(\w+):\s)?/.exec(line);
  const path = enclosingKeys(row, lead.length);
  if (/\{[{%][^}]*$/.test(line.slice(0, column))) {
    const within = ownKey ? [...path, ownKey] : path;
    const holders = keys.filter((key) =>
      isAt(
        `${key.parent}.${key.name}`,
        within.slice(0, key.parent.split(".").filter(Boolean).length + 1),
      ),
    );
    const declared = holders.flatMap((key) => key.variables);
    // Some schemas do not declare theirs,
    // and then those that the text already used are the best known.
    const used = [...field.defaultValue.matchAll(/\{(?:\{|% (?:el)?if) *(\w+)/g)].map(
      (found) => found[1],
    );
    return offer(
      null,
      [...new Set(declared.length ? declared : used)].map((value) => ({ value, meta: "variable" })),
    );
  }
  const typingKey = /^[ -]*\w*$/.test(line);
  const allowed = keys.filter((key) => typingKey && isAt(key.parent, path));
  offer(
    null,
    allowed.map((key) => ({ caption: key.name, value: `${key.name}: `, meta: key.takes })),
  );
}

// Ace closes or narrows its list only after a pause,
// so a quick typist's Enter would accept a stale completion.
editor.commands.on("afterExec", ({ command, args }) => {
  if (command.name !== "insertstring" || !editor.completer?.activated) return;
  if (/\W/.test(args)) editor.completer.detach();
  else editor.completer.updateCompletions(true);
});

// Checks

function markProblems() {
  const problems = [...checks.querySelectorAll("[data-line]")].map((item) => ({
    item,
    row: Math.min(item.dataset.line, editor.session.getLength()) - 1,
    type: item.dataset.level,
    text: item.querySelector(".message").textContent,
  }));
  markers.forEach((marker) => editor.session.removeMarker(marker));
  markers = problems.map(({ row, type }) =>
    editor.session.addMarker(new Range(row, 0, row, Infinity), `line-${type}`, "fullLine"),
  );
  editor.session.setAnnotations(
    problems.map(({ row, type, text }) => ({ row, column: 0, type, text })),
  );
  for (const problem of problems) {
    problem.item.querySelector(".line-link").onclick = () => showLine(problem.row);
    offerFix(problem);
  }
  return problems;
}

function showLine(row) {
  editor.gotoLine(row + 1, Math.max(0, editor.session.getLine(row).search(/\S/)));
  editor.scrollToLine(row, true, false);
  editor.focus();
}

// "Did you mean" becomes a button, when the misspelt word can be found on its line.
function offerFix({ item, row, text }) {
  const right = /Did you mean '([^']+)'\?$/.exec(text)?.[1];
  const wrong = text.startsWith("Unknown key")
    ? item.dataset.key.split(".").pop()
    : /['<]([^'>]+)['>]/.exec(text)?.[1];
  if (!right || !wrong || wrong === right) return;
  const word = new RegExp(`(?<!\\w)${ace.require("ace/lib/lang").escapeRegExp(wrong)}(?!\\w)`);
  const start = () => editor.session.getLine(row).search(word);
  if (start() < 0) return;
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    className: "small",
    textContent: `Use ${right}`,
  });
  button.onclick = () => {
    if (start() >= 0)
      editor.session.replace(new Range(row, start(), row, start() + wrong.length), right);
    showLine(row);
  };
  item.append(button);
}

function afterPause(milliseconds, action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

const recheck = afterPause(300, () => htmx.trigger(checks, "recheck"));
const measure = afterPause(
  900,
  () => document.getElementById("impact") && htmx.trigger("#impact", "measure"),
);
const isUnsaved = () => "unsaved" in form.dataset || field.value !== field.defaultValue;
const showUnsaved = () => (document.getElementById("unsaved").hidden = !isUnsaved());

editor.on("change", () => {
  field.value = editor.getValue();
  showUnsaved();
  keepTyped();
  recheck();
  measure();
});
form.elements.note.addEventListener("input", keepTyped);
document.getElementById("sample")?.addEventListener("input", recheck);
checks.addEventListener("htmx:afterSwap", () => {
  // The list of problems takes room from the editor, and must not cover the line being typed.
  const wasInView = editor.isRowVisible(editor.getCursorPosition().row);
  markProblems();
  const sample = document.getElementById("sample");
  if (sample) sample.placeholder = form.querySelector("[data-sample]")?.dataset.sample ?? "";
  editor.resize(true);
  if (wasInView) editor.renderer.scrollCursorIntoView();
});

// Tabs

const tabs = [...form.querySelectorAll('[role="tab"]')];

function selectTab(chosen) {
  for (const tab of tabs) {
    const panel = document.getElementById(tab.getAttribute("aria-controls"));
    Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
    Object.assign(panel, { hidden: tab !== chosen, role: "tabpanel", tabIndex: 0 });
    panel.setAttribute("aria-labelledby", tab.id);
  }
}

tabs.forEach((tab, index) => {
  tab.onclick = () => selectTab(tab);
  tab.onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = step && tabs.at((index + step) % tabs.length);
    if (!next) return;
    selectTab(next);
    next.focus();
  };
});

// Saving

document.addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit(document.getElementById("save-draft"));
});

// A save loads the page again, and should leave the writer where they were.
form.addEventListener("submit", (event) => {
  // A double click would meet its own first save as a conflict.
  if (saving) return event.preventDefault();
  saving = true;
  setTimeout(() => (saving = false), 3000);
  const tab = tabs.find((each) => each.tabIndex === 0).id;
  const sample = document.getElementById("sample")?.value;
  sessionStorage.setItem(
    placeKey,
    JSON.stringify({
      cursor: editor.getCursorPosition(),
      top: editor.session.getScrollTop(),
      tab,
      sample,
      sentKey: typedKey,
    }),
  );
});

addEventListener("beforeunload", (event) => {
  if (isUnsaved() && !saving) event.preventDefault();
});

// Unsaved text outlasts a reload, an error page and the sign-in form.
const TYPED_FIELDS = ["base", "ancestor", "note"];

function keepTyped() {
  if (!isUnsaved()) return sessionStorage.removeItem(typedKey);
  const fields = TYPED_FIELDS.map((name) => [name, form.elements[name].value]);
  sessionStorage.setItem(typedKey, JSON.stringify({ text: field.value, fields }));
}

function recoverTyped() {
  // The sender need not be this form: saving the live text as a draft leads to the draft's editor.
  if (place.sentKey && document.querySelector("main > .notice.good"))
    sessionStorage.removeItem(place.sentKey);
  const typed = JSON.parse(sessionStorage.getItem(typedKey));
  if (!typed || "unsaved" in form.dataset || typed.text === field.value) return keepTyped();
  for (const [name, value] of typed.fields) form.elements[name].value = value;
  editor.setValue(typed.text, -1);
  document.getElementById("recovered").hidden = false;
}

document.getElementById("drop-recovered").onclick = () => {
  editor.setValue(field.defaultValue, -1);
  location.reload();
};

function start() {
  sessionStorage.removeItem(placeKey);
  recoverTyped();
  selectTab(document.getElementById(place.tab) ?? tabs[0]);
  showUnsaved();
  measure();
  const sample = document.getElementById("sample");
  if (sample && place.sample !== undefined && sample.value !== place.sample) {
    sample.value = place.sample;
    recheck();
  }
  editor.resize(true);
  const [first] = markProblems();
  if (first && isUnsaved()) showLine(first.row);
  else if (place.cursor) {
    editor.moveCursorToPosition(place.cursor);
    editor.session.setScrollTop(place.top);
    editor.focus();
  }
}

start();
