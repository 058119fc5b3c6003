// Behaviour shared by all pages. Inline scripts are forbidden, so elements ask for it by attribute.

document.addEventListener("change", (event) => {
  event.target.closest("form[data-autosubmit]")?.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (menu !== except) menu.open = false;
  }
}
document.addEventListener("click", (event) => closeMenus(event.target.closest("details.menu")));
document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());

function showFailure(event, text) {
  document.getElementById("toast").textContent = text;
  const placeholder = event.detail.elt.closest(".loading");
  placeholder?.replaceWith(Object.assign(document.createElement("p"), { className: "notice error", textContent: text }));
}
document.addEventListener("htmx:sendError", (event) => showFailure(event, "The server cannot be reached."));
document.addEventListener("htmx:responseError", (event) =>
  showFailure(event, `The server answered with error ${event.detail.xhr.status}. Reload the page and try again.`),
);
