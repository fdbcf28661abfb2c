// A digit presses the button of that grade.

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^\d$/.test(event.key)) document.querySelector(`[name=grade][value="${event.key}"]`)?.click();
});
