// Fetches a result's arithmetic when it is opened, and follows a document through a chart.

document.addEventListener(
  "toggle",
  ({ target }) => {
    const body = target.lastElementChild;
    if (!target.matches(".why[open]") || body.children.length) return;
    const id = encodeURIComponent(target.closest("[data-document]").dataset.document);
    htmx.ajax("GET", `${target.closest("[data-why]").dataset.why}?id=${id}`, { source: body, target: body });
  },
  true,
);

function follow(element) {
  const id = (element?.closest?.("[data-follow]") ?? document.querySelector("[data-follow][aria-current]"))?.dataset.follow;
  for (const each of document.querySelectorAll("[data-follow]"))
    each.classList.toggle("followed", each.dataset.follow === id);
}
follow();
for (const chart of document.querySelectorAll(".linked"))
  for (const type of ["pointerover", "focusin"]) chart.addEventListener(type, ({ target }) => follow(target));

// The blackboard is drawn afresh at each change. An older answer would undo that change.
const board = document.getElementById("board");
board?.addEventListener("input", () => htmx.trigger(board, "htmx:abort"));

// Judgments go with the documents that they were about: other documents start unjudged.
for (const box of document.querySelectorAll("#board :is(#documents, #weights)"))
  box.addEventListener("beforeinput", () => {
    if (box.selectionEnd - box.selectionStart < box.value.trim().length) return;
    for (const mark of board.querySelectorAll("[name^='judge:']"))
      if (mark.type === "hidden") mark.remove();
      else mark.checked = !mark.value;
  });

// What the reader has opened stays open, and is worked out if it has not been yet.
board?.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.parameters.opened = [...board.querySelectorAll(".ranked[open]")].map((each) => each.id).join(" ");
});
board?.addEventListener(
  "toggle",
  ({ target }) => target.matches(".ranked[open]:not(:has(.arithmetic))") && htmx.trigger(board, "input"),
  true,
);

// Paper cannot scroll, so a wide matrix is printed in strips, each with the rows' names.
const STRIP = 8;
addEventListener("beforeprint", () => {
  for (const matrix of document.querySelectorAll("#board .matrix")) {
    const count = Math.ceil(matrix.querySelectorAll("thead th").length / STRIP);
    if (count > 1) matrix.after(...Array.from({ length: count }, (_, number) => strip(matrix, 1 + number * STRIP)));
  }
});
addEventListener("afterprint", () => document.querySelectorAll(".strip").forEach((each) => each.remove()));

function strip(matrix, first) {
  const copy = matrix.cloneNode(true);
  copy.classList.add("strip");
  for (const row of copy.querySelectorAll("tr"))
    row.replaceChildren(row.cells[0], ...[...row.cells].slice(first, first + STRIP));
  return copy;
}
