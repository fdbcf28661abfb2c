// Small behaviours that any page can ask for with a data attribute.

const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) act(element, event);
  });

on("click", "[data-back]", () => history.back());
on("click", "[data-print]", () => print());
on("click", "[data-copy]", (button) => {
  const field = document.querySelector(button.dataset.copy);
  field.select();
  navigator.clipboard?.writeText(field.value);
});
on("click", "[data-confirm]", (button, event) => {
  if (!confirm(button.dataset.confirm)) event.preventDefault();
});
on("change", "[data-emit]", (field) =>
  field.dispatchEvent(new Event(field.dataset.emit, { bubbles: true })),
);
on("change", "[data-autosubmit]", (field) => field.form.requestSubmit());
on("change", "select[data-fill]", (select) => {
  document.querySelector(select.dataset.fill).value = select.selectedOptions[0].dataset.text;
});

const trouble = document.getElementById("trouble");
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) trouble.hidden = detail.xhr.status < 401;
});
document.addEventListener("htmx:sendError", () => (trouble.hidden = false));

function prepare() {
  for (const nav of document.querySelectorAll(".site nav, .tabs:not(:has([aria-current]))")) {
    // The link with the longest address that this page's begins with.
    const here = [...nav.querySelectorAll("a")]
      .filter((link) => location.pathname.startsWith(link.pathname.replace(/s$/, "")))
      .sort((a, b) => b.pathname.length - a.pathname.length)[0];
    nav.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (here?.pathname !== "/" || /^\/(collections|$)/.test(location.pathname))
      here?.setAttribute("aria-current", "page");
    if (here) nav.scrollLeft = here.offsetLeft - nav.offsetLeft - nav.clientWidth / 2;
  }
  for (const form of document.querySelectorAll("form[data-submit-after]")) {
    setTimeout(() => form.requestSubmit(), form.dataset.submitAfter);
    delete form.dataset.submitAfter;
  }
}
prepare();
document.addEventListener("htmx:afterSettle", prepare);

// A page restored by the back button would show judgments and progress as they used to be.
addEventListener("pageshow", (event) => event.persisted && location.reload());
