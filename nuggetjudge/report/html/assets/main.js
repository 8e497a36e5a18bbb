// Draw the view that the address names, whenever it changes.

const main = document.querySelector("main");
const provisional = h("p.warnings", h("b", "Provisional. "), "The budget ran out, so no run has a rank. Score again to finish.");
const scrolledTo = new Map();
let drawnPlace = null;
let latest = 0;

async function draw() {
  const turn = ++latest;
  const state = currentState();
  const name = VIEWS.has(state.view) ? state.view : VIEWS.keys().next().value;
  const view = VIEWS.get(name);
  main.setAttribute("aria-busy", "true");
  const content = await view.render(state);
  if (turn !== latest) return;
  const focused = document.activeElement?.id;
  const tabs = [...VIEWS].filter(([, own]) => own.tab).map(([key, own]) => h("a",
    { id: `tab-${key}`, href: address({ view: key, measure: state.measure }), "aria-current": key === (view.under ?? name) && "page" }, own.tab));
  document.querySelector("nav").replaceChildren(...(tabs.length > 1 ? tabs : []));
  scrolledTo.set(drawnPlace, scrollY);
  main.replaceChildren();
  fill(main, { "aria-busy": "false", "data-view": name }, [summary?.provisional && name !== "calibration" && provisional, content]);
  const here = JSON.stringify([name, state.run, state.topic]);
  scrollTo(0, scrolledTo.get(here) ?? 0);
  if (drawnPlace) ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  drawnPlace = here;
  view.reveal?.(state);
}

addEventListener("hashchange", draw);
await draw();
