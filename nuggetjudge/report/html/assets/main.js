// Draw the view that the address names, whenever it changes.

const main = document.querySelector("main");
const provisional = h("p.warnings",
  h("b", "Provisional. "), "The budget ran out, so no run has a rank. Score again to finish.");
let drawnSubject = null;
let latestTurn = 0;

function drawTabs(current) {
  const tabs = [...VIEWS].filter(([, view]) => view.tab).map(([name, view]) => h("a",
    { id: `tab-${name}`, href: address({ view: name }), "aria-current": name === current && "page" }, view.tab));
  document.querySelector("nav").replaceChildren(...(tabs.length > 1 ? tabs : []));
}

async function draw() {
  const turn = ++latestTurn;
  const state = currentState();
  const name = VIEWS.has(state.view) ? state.view : VIEWS.keys().next().value;
  const view = VIEWS.get(name);
  main.setAttribute("aria-busy", "true");
  chooseSlice(view.sliced && state.slice);
  const content = await view.render(state);
  if (turn !== latestTurn) return;

  const focused = document.activeElement?.id;
  const subject = JSON.stringify([name, state.run, state.topic]);
  // A menu or a mark changes the address but not the subject, and the reader stays where they are.
  const start = subject === drawnSubject ? { ...position(), open: [] } : {};
  const saved = history.state;
  drawTabs(view.under ?? name);
  main.replaceChildren();
  fill(main, { "aria-busy": "false", "data-view": name },
    [summary?.provisional && name !== "calibration" && provisional, view.sliced && sliceBar(), content]);
  restorePosition(saved ?? start);
  if (!saved) revealTargets(state, subject !== drawnSubject);
  if (drawnSubject) ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  [drawnSubject, drawnAddress] = [subject, location.hash];
  savePosition();
}

/** Brings what the address points at into sight: the chosen item, and then its evidence in the answer. */
function revealTargets(state, arriving) {
  if (state.a && arriving) document.getElementById("pair")?.scrollIntoView();
  inView(".chosen")[0]?.scrollIntoView({ block: arriving ? "center" : "nearest" });
  if (state.mark) inView(".reading :is(.line, .written) .evidence")[0]?.scrollIntoView({ block: "nearest" });
  if (state.question) document.getElementById("timelines")?.scrollIntoView();
}

addEventListener("hashchange", draw);
await draw();
