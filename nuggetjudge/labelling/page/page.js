"use strict";
// Text from the inputs is only ever added as text nodes.

const KEYS = "1234567890abcdefghijklmnopqrst";
const ARROWS = { ArrowLeft: "left", ArrowRight: "right" };
const byId = (id) => document.getElementById(id);
const labelledHere = []; // Undo takes back this tab's labels before any other tab's.
let view, token, waiting = false;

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
  button.addEventListener("click", (event) => event.detail < 2 && choose(name));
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

function complain(problem) {
  Object.assign(byId("problem"), { textContent: problem, hidden: !problem });
}

// The page moves on only once the label is on the disk. Keys pressed until then are dropped,
// since they would label an item that nobody has seen.
async function save(number, choice, status) {
  waiting = true;
  try {
    view = await request("label", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Token": token },
      body: JSON.stringify({ number, choice }),
    });
    if (choice === null) labelledHere.pop();
    else labelledHere.push(number);
    complain("");
    byId("status").textContent = status;
    render();
  } catch (error) {
    byId("status").textContent = "";
    complain(`Not saved. ${error.message}.`);
  } finally {
    waiting = false;
  }
}

function choose(name) {
  if (!waiting && view.card) save(view.card.number, name, `Saved: ${name}`);
}

function undo() {
  if (!waiting && view.last !== null) save(labelledHere.at(-1) ?? view.last, null, "Taken back");
}

byId("undo").addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  if (!view || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const arrow = view.mode === "preferences" && !event.shiftKey ? ARROWS[event.key] : undefined;
  const name = arrow ?? view.choices.find((_, index) => KEYS[index] === key)?.name;
  if (event.repeat) {
    if (key === "enter") event.preventDefault(); // It would press the focused button again.
  } else if (name) choose(name);
  else if (key === "u" || key === "backspace") undo();
});

request("state").then(
  (first) => {
    view = first;
    token = first.token;
    setUp();
    render();
  },
  (error) => complain(`${error.message}.`),
);
