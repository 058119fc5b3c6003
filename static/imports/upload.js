// Sends files with a progress bar, and refuses one over the limit before sending it.
const LARGEST_FILE = 2 * 1024 ** 3;
const uploadForm = document.querySelector("form[data-upload]");

function showUploadError(text) {
  const notice = uploadForm.querySelector("[role=alert]");
  notice.textContent = text;
  notice.hidden = !text;
}

function setSending(sending) {
  uploadForm.querySelector("progress").hidden = !sending;
  uploadForm.querySelector("button").disabled = sending;
}

function send(event) {
  event.preventDefault();
  const files = [...uploadForm.elements.files.files];
  const tooLarge = files.find((file) => file.size > LARGEST_FILE);
  if (tooLarge) return showUploadError(`${tooLarge.name} is over the limit of 2 GB. Split it into parts.`);
  if (!files.length && !uploadForm.elements.pasted.value.trim()) return showUploadError("Choose a file, or paste some posts.");
  showUploadError("");
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (uploadForm.querySelector("progress").value = loaded / total);
  request.onloadend = () => {
    setSending(false);
    if (request.status === 200) window.location = request.getResponseHeader("HX-Redirect");
    else showUploadError(request.status ? `The server refused the upload (error ${request.status}).` : "The server cannot be reached.");
  };
  request.open("POST", window.location.href);
  request.setRequestHeader("HX-Request", "true");
  request.send(new FormData(uploadForm));
  setSending(true);
}

if (uploadForm) {
  const area = uploadForm.querySelector(".drop");
  for (const type of ["dragenter", "dragleave", "drop"]) {
    area.addEventListener(type, () => area.classList.toggle("over", type === "dragenter"));
  }
  uploadForm.elements.files.addEventListener("change", ({ target }) => {
    const names = [...target.files].map((file) => file.name);
    if (names.length) area.querySelector("strong").textContent = names.join(", ");
  });
  uploadForm.addEventListener("submit", send);
}

// Typing a name, or picking a column, selects the way of assigning entities that uses it.
document.addEventListener(
  "input",
  ({ target }) => {
    const way = target.closest("[data-selects]")?.dataset.selects;
    if (way && target.name !== "about") target.form.elements.about.value = way;
  },
  true,
);
