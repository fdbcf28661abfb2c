// Takes a system out of the experiment form.
document.addEventListener("click", ({ target }) => {
  if (target.dataset.remove) target.closest(target.dataset.remove).remove();
});
