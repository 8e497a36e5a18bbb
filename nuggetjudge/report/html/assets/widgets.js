// The parts that views are made of.

const card = (title, ...children) => h("section.card", title && h("h2", { dir: "auto" }, title), children);
const heading = (title, ...menus) => h("div.heading", h("h2", { dir: "auto" }, title), controls(menus));
const note = (...children) => h("p.note", children);
const controls = (...children) => h("div.controls", children);
const tag = (text) => [" ", h("span.tag", text)];
const absent = (text, why) => h("span.absent", { title: why }, text);
const figure = (name, value) => h("div", h("dt", name), h("dd", value));

function tile(name, value, detail) {
  return h("div.card.tile", h("span.muted.small", name), h("b", value), h("span.muted.small", detail));
}

/** One of a row of links, of which one is the current choice. */
function pill(key, href, current, title, number) {
  const properties = { id: `show-${key}`, href, "aria-current": current && "true" };
  return h("a", properties, title, number != null && [" ", h("b", integer(number))]);
}

/** A measure's name, which may break after an underscore. */
const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, h("wbr")]);

/** A menu for one key of the state. An option is a value, or [value, title]. */
function picker(title, key, options, chosen, alsoChanges = {}) {
  const option = (entry) => {
    const [value, text] = Array.isArray(entry) ? entry : [entry, entry];
    return h("option", { value, selected: value === chosen }, text.length > 90 ? `${text.slice(0, 90)}…` : text);
  };
  const onchange = (event) => go({ [key]: event.target.value, ...alsoChanges });
  return h("label.picker", h("span", title), h("select", { id: `pick-${key}`, onchange }, options.map(option)));
}

const measurePicker = (chosen, title = "Measure", from = topicMeasures) => picker(title, "measure", from, chosen);

const LONGEST_MENU = 1000;

/** For a menu. Of very many topics it offers those around the chosen one; Topics can search them all. */
function topicOptions(chosen) {
  const all = shownTopics();
  const start = Math.max(0, Math.min(all.indexOf(chosen) - LONGEST_MENU / 2, all.length - LONGEST_MENU));
  return all.slice(start, start + LONGEST_MENU).map((topic) => [topics[topic], question(topic)]);
}

/** Puts the first rows into `parent`, as far as the `chosen` one, and returns a button for the next. */
function paged(parent, items, draw, size, chosen = () => false) {
  const button = Object.assign(h("button.more"), { shown: 0, showUpTo });
  function showUpTo(number) {
    const drawn = items.slice(button.shown, number).map((item) => draw(item, button.shown++));
    for (const row of drawn) parent.append(row);
    button.textContent = `Show more (${integer(items.length - button.shown)} left)`;
    button.hidden = button.shown === items.length;
    return drawn[0];
  }
  button.addEventListener("click", () => {
    showUpTo(button.shown + size)?.querySelector("a")?.focus({ preventScroll: true });
  });
  showUpTo(Math.max(size, items.findIndex(chosen) + 1));
  return button;
}

/** A column is {title, cell(item), kind: its classes}. False columns are dropped. */
function table(columns, items, { rowKind = () => "", size = 200 } = {}) {
  const shown = columns.filter(Boolean);
  const body = h("tbody");
  const row = (item) => h(`tr.${rowKind(item)}`, shown.map((c) => h(`td.${c.kind ?? ""}`, c.cell(item))));
  const more = paged(body, items, row, size, (item) => rowKind(item) === "chosen");
  const head = h("thead", h("tr", shown.map((c) => h(`th.${c.kind ?? ""}`, { scope: "col" }, c.title))));
  return [h("div.scroll", h("table", head, body)), more];
}

const numberColumn = (title, cell, kind = "") => ({ title, cell, kind: `number.${kind}` });
const measureColumn = (name, cell) => numberColumn(breakable(name), cell);

function list(items, draw, size = 50, chosen = undefined) {
  const parent = h("ul.items");
  return [parent, paged(parent, items, draw, size, chosen)];
}

/** A box that opens, and whose content is made only then. */
function lazyDetails(selector, properties, title, content) {
  const box = h(selector, properties, title);
  box.fill = () => box.children.length === 1 && fill(box, {}, [content()]);
  box.addEventListener("toggle", box.fill);
  if (box.open) box.fill();
  return box;
}

const statusCounts = (counts) => Object.entries(counts).map(([status, n]) => `${integer(n)} ${status}`).join(", ");
const range = (low, high, digits = 2) => `${fixed(low, digits)} to ${fixed(high, digits)}`;

/** A count is not padded with decimals, as a share is. */
function amount(value, measure, digits = 3) {
  if (!isCount(measure)) return fixed(value, digits);
  if (value > 0 && value < 0.005) return "<0.01";
  return Number.isInteger(value) || value >= 100 ? integer(value) : fixed(value, value >= 10 ? 1 : 2);
}

/** A mean or a statistic, with its interval. */
function estimate(found, lacking = "left out", measure = null) {
  if (found?.value == null) return absent(lacking, found?.reason);
  const ends = found.low != null && [found.low, found.high].map((end) => amount(end, measure, 2)).join(", ");
  return h("span", { title: found.reason }, amount(found.value, measure), ends && h("span.interval", ` [${ends}]`));
}

function answerScore(run, topic, measure) {
  const [value, gaps] = [scoreOf(run, topic, measure), unjudgedOf(run, topic, measure)];
  if (value == null) return absent(gaps ? "unjudged" : "left out", !gaps && meanOf(run, measure).reason);
  const star = gaps > 0 && h("span.gap", { title: `${count(gaps, "item")} unjudged` }, "*");
  return h("span", amount(value, measure), star);
}

function warnings(lines, noun = "warning", open = lines.length <= 3) {
  if (!lines.length) return null;
  const items = h("ul", lines.map((line) => h("li", line)));
  return h("details.warnings", { open }, h("summary", count(lines.length, noun)), items);
}

function leftOutForSize() {
  const missing = topics.length - blockOf.size;
  if (!missing) return null;
  return `To keep this page small, the answers and judgments of ${integer(missing)} of `
    + `${count(topics.length, "topic")} are left out; the topics with the weakest scores were kept first. `
    + "All scores are here. For more, run: nuggetjudge report FOLDER --answers-mb 100";
}

function notFound(what) {
  return card("Not in this report", h("p", `There is no such ${what} here. `, link({}, "Go to the start")));
}
