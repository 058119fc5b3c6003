document.querySelector("[data-print]")?.addEventListener("click", () => {
  document.querySelector("iframe").contentWindow.print();
});
