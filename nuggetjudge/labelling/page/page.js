"use strict";
// Text from the inputs is only ever added as text nodes.

const KEYS = "1234567890abcdefghijklmnopqrst";
const ARROWS = { ArrowLeft: "left", ArrowRight: "right" };
const PAUSE_MS = 250;
const byId = (id) => document.getElementById(id);
const labelledHere = []; // Undo takes back this tab's labels before any other tab's.
let view, token;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function choiceButton({ name, meaning }, index) {
  const key = KEYS[index] ?? "";
  const title = element("span", "name", element("kbd", "", key), name);
  const button = element("button", "", title, element("span", "meaning muted small", meaning));
  button.setAttribute("aria-keyshortcuts", key);
  onPress(button, () => choose(name));
  return button;
}

function panel({ title, text, before }) {
  const body = element("p", text ? "text" : "muted", text || "No text is at hand.");
  const context = before ? [element("p", "before muted small", `Sentence before: ${before}`)] : [];
  body.dir = "auto";
  return element("section", "card", element("h2", "", title), body, ...context);
}

function setUp() {
  document.body.className = view.mode;
  document.querySelector("details").open = view.done === 0;
  byId("rater").textContent = view.rater;
  byId("prompt").textContent = view.prompt;
  byId("instructions").textContent = view.instructions.trim().replace(/(?<!\n)\n(?!\n)/g, " ");
  byId("choices").replaceChildren(...view.choices.map(choiceButton));
  byId("meanings").replaceChildren(
    ...view.choices.map((c) => element("li", "", element("strong", "", c.name), `: ${c.meaning}`)),
  );
}

function render() {
  const { card, done, total, last } = view;
  Object.assign(byId("progress"), { max: total, value: done });
  byId("count").textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")}`;
  byId("undo").disabled = last === null;
  byId("finished").hidden = Boolean(card);
  for (const id of ["card", "choices", "prompt"]) byId(id).hidden = !card;
  byId("asked").hidden = !card?.question;
  byId("question").textContent = card?.question ?? "";
  byId("question").classList.toggle("long", card?.question.length > 160);
  byId("panels").replaceChildren(...(card?.panels ?? []).map(panel));
  document.querySelector("main").focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server has stopped. Start it again, and open the address that it prints");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function announce(id, text) {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

function setBusy(busy) {
  byId("choices").setAttribute("aria-busy", busy);
}

// The page moves on only once the label is on the disk. Until then, and until the next item has been
// in view for a moment, keys and clicks are dropped: they would act on an item that nobody has seen.
async function send(body, status) {
  if (byId("choices").getAttribute("aria-busy") === "true") return;
  setBusy(true);
  try {
    view = await request("label", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Token": token },
      body: JSON.stringify(body),
    });
    if (body.choice === null) labelledHere.pop();
    else labelledHere.push(body);
    announce("problem", "");
    announce("notice", view.notice);
    byId("status").textContent = view.notice ? "" : status;
    render();
    setTimeout(setBusy, PAUSE_MS, false);
  } catch (error) {
    byId("status").textContent = "";
    announce("problem", `Not saved. ${error.message}.`);
    setBusy(false);
  }
}

function choose(choice) {
  if (view.card) send({ number: view.card.number, choice }, `Saved: ${choice}`);
}

function undo() {
  if (view.last === null) return;
  const { number, choice } = labelledHere.at(-1) ?? { number: view.last, choice: view.last_choice };
  send({ number, choice: null, undoes: choice }, "Taken back");
}

/** A button that kept the focus would be pressed again by the Space that is meant to scroll. */
function onPress(button, act) {
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", (event) => {
    document.querySelector("main").focus({ preventScroll: true });
    if (event.detail < 2) act(); // The second click of a double click does not count.
  });
}

onPress(byId("undo"), undo);
document.addEventListener("keydown", (event) => {
  if (!view || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const arrow = view.mode === "preferences" && !event.shiftKey ? ARROWS[event.key] : undefined;
  const name = arrow ?? view.choices.find((_, index) => KEYS[index] === key)?.name;
  if (name) choose(name);
  else if (key === "u" || key === "backspace") undo();
});

request("state").then(
  (first) => {
    view = first;
    token = first.token;
    setUp();
    render();
  },
  (error) => announce("problem", `${error.message}.`),
);
