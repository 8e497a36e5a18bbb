// All that chooses a view stands in the URL's fragment, so it can be sent, and Back works.

/** By name: {render(state), tab: its title if it has one, under: else the tab it belongs to}. */
const VIEWS = new Map();

const currentState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, v]) => v != null && v !== ""))}`;
}

const changed = (changes) => address({ ...currentState(), ...changes });
const link = (state, ...children) => h("a", { href: address(state), dir: "auto" }, children);

function go(changes) {
  location.hash = changed(changes);
}

/** Notes a change that is already on the page, without a step in the history. */
function remember(changes) {
  history.replaceState(null, "", changed(changes));
}
