// Judging by mouse and keys. A mark shows at once, and as unsaved until the server has it.

import { Outbox } from "./outbox.js";

const page = () => document.getElementById("search");
const rows = (selector = "[data-document]") => [...document.querySelectorAll(selector)];
const rowOf = (id) => rows().find((row) => row.dataset.document === id);
const current = () => document.querySelector(".current");

const token = document.querySelector("#next [name=csrfmiddlewaretoken]").value;
export const outbox = new Outbox(page().dataset.record, token, draw);
const history = []; // [document, its mark before], for undo

function report(kind, subject = "", more = {}) {
  if (page()) outbox.add({ kind, subject, round: Number(page().dataset.round), ...more });
}

function draw() {
  const unsaved = new Map(outbox.judgments.map((action) => [action.subject, action.mark]));
  for (const row of rows()) {
    const mark = unsaved.get(row.dataset.document);
    row.toggleAttribute("data-unsaved", mark !== undefined);
    if (mark !== undefined) row.dataset.mark = mark === "cleared" ? "" : mark;
    for (const button of row.querySelectorAll("[data-choice]"))
      button.ariaPressed = button.dataset.choice === row.dataset.mark;
  }
  document.getElementById("undo")?.toggleAttribute("disabled", !history.length);
}

function judge(row, mark) {
  if (mark === row.dataset.mark) return;
  history.push([row.dataset.document, row.dataset.mark]);
  report("judge", row.dataset.document, { mark: mark || "cleared" });
}

function undo() {
  if (!history.length) return;
  const [id, mark] = history.pop();
  report("judge", id, { mark: mark || "cleared" });
  rowOf(id)?.focus();
}

function select(row) {
  current()?.classList.remove("current");
  row?.classList.add("current");
}

function move(step) {
  const list = rows(current()?.matches(".result") === false ? ".judged li" : ".result");
  const next = list[list.indexOf(current()) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

function choose(mark) {
  if (!current()?.querySelector(`[data-choice="${mark}"]`)) return;
  judge(current(), mark);
  move(1);
}

// By position as well as by letter, so that they work on a Cyrillic layout.
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  o: () => current()?.querySelector(".whole").toggleAttribute("open"),
  u: () => choose("unsure"),
  z: undo,
  f: () => document.getElementById("refine")?.click(),
  "/": () => document.getElementById("query").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !page() || page().inert) return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (event.key === "Escape") current()?.focus();
    return;
  }
  const key = /^[ -~]$/.test(event.key) ? event.key : event.code.replace(/^Key/, "");
  const act = /^\d$/.test(key) ? () => choose(key) : KEYS[key.toLowerCase()];
  if (!act || (event.repeat && !"jk".includes(key))) return;
  event.preventDefault();
  act();
});

document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("[data-document]");
  if (row) select(row);
});

document.addEventListener("click", ({ target, detail }) => {
  const choice = target.closest("[data-choice]")?.dataset.choice;
  const row = target.closest("[data-document]");
  // Clicking the chosen grade clears it, unless that is the second half of a double click.
  if (choice) judge(row, choice === row.dataset.mark && detail < 2 ? "" : choice);
  if (target.closest("#undo")) undo();
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.matches(".whole")) return;
    const id = target.closest("[data-document]").dataset.document;
    const body = target.lastElementChild;
    report(target.open ? "open" : "close", id);
    if (target.open && !body.children.length)
      htmx.ajax("GET", `${page().dataset.read}?id=${encodeURIComponent(id)}`, { source: body, target: body });
  },
  true,
);

// A form marked data-saves-first goes only once the server has every judgment.
document.addEventListener(
  "submit",
  (event) => {
    const form = event.target;
    if (!form.matches("[data-saves-first]") || !outbox.judgments.length) return;
    event.preventDefault();
    event.stopPropagation();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    outbox.flush().then(() => {
      form.ariaBusy = null;
      form.requestSubmit(event.submitter);
    });
  },
  true,
);

document.addEventListener("visibilitychange", () => {
  report(document.hidden ? "leave" : "return");
  outbox.send();
});
addEventListener("online", () => outbox.send());

const pinned = new ResizeObserver(([{ target }]) =>
  document.body.style.setProperty("--need-height", `${target.offsetHeight}px`),
);

function arrive() {
  draw();
  pinned.disconnect();
  for (const need of rows(".need")) pinned.observe(need);
  if (page()?.dataset.page) report("page", page().dataset.page);
  rows(".result")[0]?.focus({ preventScroll: true });
}
arrive();
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "main" && arrive());
