// A study's task: the countdown to the server's deadline, loss of focus, and finishing.

import { outbox } from "./judging.js";

const LAST_MINUTE = 60;
const PATIENCE = 3000; // before saying why the page does not move on
let deadline;
let leaving = false;

// Each page says how much time is left, so the browser's own clock may be wrong.
function setClock() {
  const clock = document.getElementById("clock");
  if (!clock) return;
  deadline = Date.now() + 1000 * clock.dataset.seconds;
  tick();
}

function tick() {
  const clock = document.getElementById("clock");
  if (!clock) return;
  const left = Math.max(Math.ceil((deadline - Date.now()) / 1000), 0);
  clock.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  clock.classList.toggle("ending", left <= LAST_MINUTE);
  if (left) return;
  document.getElementById("search").inert = true;
  leave(() => location.replace(clock.closest("form").action));
}

// Only once the server has everything, since it takes nothing for a task that has ended.
function leave(go) {
  if (leaving) return;
  leaving = true;
  const notice = setTimeout(() => {
    document.getElementById("trouble").hidden = false;
    scrollTo(0, 0);
  }, PATIENCE);
  outbox.flush().then(() => {
    clearTimeout(notice);
    go();
  });
}

document.addEventListener("submit", (event) => {
  if (event.target.id !== "finish") return;
  event.preventDefault();
  event.target.ariaBusy = true;
  leave(() => document.getElementById("finish").submit());
});

// The search page reports a hidden tab. This adds another window in front of a visible one.
let behind = false;
function report(kind) {
  outbox.add({ kind, subject: "", round: Number(document.getElementById("search").dataset.round) });
}
addEventListener("blur", () =>
  setTimeout(() => {
    if (behind || leaving || document.hidden || document.hasFocus()) return;
    behind = true;
    report("leave");
  }, 200),
);
addEventListener("focus", () => {
  if (behind) report("return");
  behind = false;
});

setClock();
setInterval(tick, 250);
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "main" && setClock());
