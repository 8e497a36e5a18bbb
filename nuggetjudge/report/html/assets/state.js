// All that chooses a view stands in the URL's fragment, so it can be sent, and Back works.
// Where the reader is within the view is kept in the history's entry, so Back and reload return there.

/** By name: {render(state), tab: its title if it has one, under: else its tab, sliced: whether slices apply}. */
const VIEWS = new Map();

const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The chosen measure and slice go along to every view, unless `state` sets them. */
function address(state) {
  const { measure, slice } = currentState();
  const entries = Object.entries({ view: null, measure, slice, ...state });
  return `#${new URLSearchParams(entries.filter(([, value]) => value != null && value !== ""))}`;
}

const changed = (changes) => address({ ...currentState(), ...changes });
const link = (state, ...children) => h("a", { href: address(state), dir: "auto" }, children);

/** The address of what is on the page. It lags behind `location` while the next view is drawn. */
let drawnAddress = null;

function go(changes) {
  savePosition();
  location.hash = changed(changes);
}

/** Notes a change that is already on the page, without a step in the history. */
function remember(changes) {
  history.replaceState(history.state, "", changed(changes));
  drawnAddress = location.hash;
}

const inView = (selector) => Array.from(document.querySelectorAll(`main :is(${selector})`));
const SCROLLING_BOXES = ".scroll, .reading > .card";

function position() {
  return {
    rows: inView(".more").map((button) => button.shown),
    open: inView("details").map((box) => box.open),
    boxes: inView(SCROLLING_BOXES).map((box) => [box.scrollLeft, box.scrollTop]),
    top: scrollY,
  };
}

function savePosition() {
  if (location.hash === drawnAddress) history.replaceState(position(), "");
}

function restorePosition({ rows = [], open = [], boxes = [], top = 0 }) {
  inView(".more").forEach((button, at) => button.showUpTo(rows[at] ?? 0));
  inView("details").forEach((box, at) => {
    box.open = open[at] ?? box.open;
    if (box.open) box.fill?.();
  });
  inView(SCROLLING_BOXES).forEach((box, at) => box.scrollTo(...(boxes[at] ?? [0, 0])));
  scrollTo(0, top);
}

let saveTimer;

function savePositionSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(savePosition, 150); // Browsers limit how often the history may change.
}

history.scrollRestoration = "manual";
for (const name of ["click", "beforeunload"]) addEventListener(name, savePosition);
for (const name of ["scroll", "toggle"]) addEventListener(name, savePositionSoon, true);
