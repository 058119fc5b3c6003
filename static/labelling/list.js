// The tweet list: selection, the filter form, and the message after a correction.

const rowBoxes = () => [...document.querySelectorAll('input[name="mention"]')];

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-filters] select")) target.form.requestSubmit();
  if (target.matches("[data-select-all]")) rowBoxes().forEach((box) => (box.checked = target.checked));
  const button = document.querySelector("[data-selected]");
  if (!button) return;
  const count = rowBoxes().filter((box) => box.checked).length;
  button.disabled = !count;
  button.textContent = count ? `Label ${count} selected` : "Label selected";
});

// Filters that are not set stay out of the address.
document.querySelector("[data-filters]")?.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-dismiss]")) document.getElementById("toast").replaceChildren();
});

// A correction replaces the buttons, which would otherwise drop the keyboard's place.
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  const pressed = detail.requestConfig?.triggeringEvent?.submitter;
  if (!pressed || !target.matches(".controls")) return;
  [...target.elements].find((button) => button.value === pressed.value)?.focus({ preventScroll: true });
});
