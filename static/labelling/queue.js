// The review queue and the audit. Tweets are fetched ahead and answers are sent behind, in order,
// so the next tweet never waits for the server.

const root = document.getElementById("queue");
const part = (name) => root.querySelector(`[data-${name}]`);
const auditing = "auditing" in root.dataset;
const onlyTask = root.dataset.task;
const choices = [...root.querySelectorAll(".choice")];
const FETCH_BELOW = 8;
const SEEN_SENT = 900; // the server takes 1,000 fields in a request

const cards = [];
const seen = [];
const past = []; // {card, skipped, saved: a promise of the address that undoes it}
let chosen = {};
let fetching = false;
let exhausted = false;
let unsent = 0;
let outbox = Promise.resolve();

async function post(url, fields = []) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "X-CSRFToken": root.dataset.token, Accept: "application/json" },
    body: new URLSearchParams(fields),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  const body = await response.json().catch(() => ({ error: "Reload the page: you may be signed out." }));
  if (body.error) throw new Error(body.error);
  return body;
}

function showError(text) {
  part("error").textContent = text;
  part("error").hidden = !text;
}

function inTurn(send) {
  unsent += 1;
  const sent = outbox.then(send).finally(() => {
    unsent -= 1;
    document.body.dispatchEvent(new Event("answered"));
    drawCount();
  });
  outbox = sent.catch(() => {});
  return sent;
}

async function fetchAhead() {
  if (fetching || exhausted || cards.length >= FETCH_BELOW) return;
  fetching = true;
  try {
    const fields = [["task", onlyTask], ...seen.slice(-SEEN_SENT).map((id) => ["seen", id])];
    const fresh = (await post(root.dataset.source, fields)).cards;
    exhausted = !fresh.length;
    seen.push(...fresh.map((card) => card.id));
    cards.push(...fresh);
    fetching = false;
    if (cards.length === fresh.length) showCard();
  } catch (error) {
    showError(error.message);
    setTimeout(() => ((fetching = false), fetchAhead()), 3000);
  }
}

function drawCount() {
  const count = past.filter((entry) => !entry.skipped).length;
  part("count").textContent = `${count} labelled${unsent ? ", saving…" : ""}`;
  root.querySelector('[data-do="undo"]').disabled = !past.length;
}

function drawChoices() {
  for (const button of choices) button.ariaPressed = chosen[button.dataset.task] === button.value;
}

function showCard() {
  const card = cards[0];
  part("card").hidden = !card;
  part("waiting").hidden = Boolean(card) || exhausted;
  part("finished").hidden = Boolean(card) || !exhausted;
  part("copies").hidden = !card?.copies;
  chosen = { ...card?.classes };
  if (card) {
    part("text").textContent = card.text;
    part("byline").textContent = [card.author, card.date].filter(Boolean).join(" · ");
    part("copies").querySelector("span").textContent = `Also its ${card.copies} ${card.copies > 1 ? "copies" : "copy"}`;
  }
  drawChoices();
  drawCount();
  fetchAhead();
}

// `labels` is empty for a skip, which only an audit records.
function answer(labels) {
  const card = cards.shift();
  const fields = Object.entries(labels);
  const entry = { card, skipped: !fields.length };
  if (fields.length && card.copies && part("copies").control.checked) fields.push(["copies", "yes"]);
  if (fields.length || auditing) {
    entry.saved = inTurn(() => post(card.url, fields)).then(
      (body) => (showError(""), body.undo),
      (error) => {
        showError(`A label was not saved, so its tweet comes next again. ${error.message}`);
        if (!past.includes(entry)) return;
        past.splice(past.indexOf(entry), 1);
        cards.splice(1, 0, card);
        if (cards.length === 1) showCard();
        drawCount();
      },
    );
  }
  past.push(entry);
  showCard();
}

const commands = {
  confirm() {
    if (chosen.relevance === "unrelated") answer({ relevance: "unrelated" });
    else answer(onlyTask ? { [onlyTask]: chosen[onlyTask] } : chosen);
  },
  skip: () => answer({}),
  undo() {
    const { card, saved } = past.pop();
    cards.unshift(card);
    if (saved) {
      inTurn(async () => (await saved) && post(await saved)).catch((error) =>
        showError(`The label was not undone. ${error.message}`),
      );
    }
    showCard();
  },
};

function choose(task, name) {
  chosen = { ...chosen, relevance: "related", [task]: name };
  drawChoices();
  const complete = auditing ? chosen.dimension && chosen.polarity : task === onlyTask;
  if (complete || name === "unrelated") commands.confirm();
}

root.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (!button || (!cards.length && button.dataset.do !== "undo")) return;
  if (detail) button.blur(); // after a click with the mouse, Enter must still confirm
  if (button.dataset.do) commands[button.dataset.do]();
  else choose(button.dataset.task, button.value);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "Enter" && event.target.closest("a, button, summary")) return;
  const control = root.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control) return;
  event.preventDefault();
  control.click();
});

window.addEventListener("beforeunload", (event) => unsent && event.preventDefault());
showCard();
