// Refuses an upload past the limits before a byte is sent, and shows that one is on its way.

// The first file suggests a name for a new collection.
document.querySelector("[name=documents]")?.addEventListener("change", ({ target }) => {
  const name = target.form.elements.namedItem("name");
  if (name && target.files.length) name.value ||= target.files[0].name.split(".")[0].slice(0, 100);
});

for (const refusal of document.querySelectorAll("[data-upload-limit]")) {
  const form = refusal.closest("form");
  const fits = () => {
    const files = [...form.querySelectorAll("[type=file]")].flatMap((input) => [...input.files]);
    const bytes = files.reduce((sum, file) => sum + file.size, 0);
    const { uploadLimit, fileLimit } = refusal.dataset;
    return (refusal.hidden = bytes < uploadLimit && files.length <= fileLimit);
  };
  form.addEventListener("change", fits);
  form.addEventListener("submit", (event) => {
    if (!fits()) return event.preventDefault();
    const button = event.submitter;
    if (button?.dataset.busy) Object.assign(button, { textContent: button.dataset.busy, disabled: true });
  });
}
