// The parts that views are made of.

const card = (title, ...children) => h("section.card", title && h("h2", { dir: "auto" }, title), children);
const note = (...children) => h("p.note", children);
const controls = (...children) => h("div.controls", children);
const tag = (text) => [" ", h("span.tag", text)];
const absent = (text, why) => h("span.absent", { title: why }, text);
const tile = (name, value, detail) => h("div.card.tile", h("span.muted.small", name), h("b", value), h("span.muted.small", detail));

/** A measure's name, which may break after an underscore. */
const breakable = (name) => name.split(/(?<=_)/).map((part) => [part, h("wbr")]);

/** A menu for one key of the state. An option is a value, or [value, title]. */
function picker(title, key, options, chosen, alsoChanges = {}) {
  const option = (own) => {
    const [value, text] = Array.isArray(own) ? own : [own, own];
    return h("option", { value, selected: value === chosen }, text.length > 90 ? `${text.slice(0, 90)}…` : text);
  };
  const onchange = (event) => go({ [key]: event.target.value, ...alsoChanges });
  return h("label.picker", h("span", title), h("select", { id: `pick-${key}`, onchange }, options.map(option)));
}

const measurePicker = (chosen, title = "Measure", from = topicMeasures) => picker(title, "measure", from, chosen);

/** Puts the first rows into `parent`, and returns a button for the next ones. */
function paged(parent, items, draw, size) {
  let shown = 0;
  const button = h("button.more", { onclick: () => extend()?.querySelector("a")?.focus({ preventScroll: true }) });
  function extend() {
    const drawn = items.slice(shown, shown + size).map((item, at) => draw(item, shown + at));
    parent.append(...drawn);
    shown += drawn.length;
    button.textContent = `Show more (${whole(items.length - shown)} left)`;
    button.hidden = shown === items.length;
    return drawn[0];
  }
  extend();
  return button;
}

/** A column is {title, cell(item), kind: its classes}. False columns are dropped. */
function table(columns, items, { rowKind = () => "", size = 200 } = {}) {
  const shown = columns.filter(Boolean);
  const body = h("tbody");
  const row = (item) => h(`tr.${rowKind(item)}`, shown.map((c) => h(`td.${c.kind ?? ""}`, c.cell(item))));
  const more = paged(body, items, row, size);
  const head = h("thead", h("tr", shown.map((c) => h(`th.${c.kind ?? ""}`, { scope: "col" }, c.title))));
  return [h("div.scroll", h("table", head, body)), more];
}

function list(items, draw, size = 50) {
  const parent = h("ul.items");
  return [parent, paged(parent, items, draw, size)];
}

const statusCounts = (counts) => Object.entries(counts).map(([status, n]) => `${whole(n)} ${status}`).join(", ");
const range = (low, high, digits = 2) => `${fixed(low, digits)} to ${fixed(high, digits)}`;

/** A count is not padded with decimals, as a share is. */
function amount(value, measure, digits = 3) {
  if (!isCount(measure)) return fixed(value, digits);
  if (value > 0 && value < 0.005) return "<0.01";
  return Number.isInteger(value) || value >= 100 ? whole(value) : fixed(value, value >= 10 ? 1 : 2);
}

/** A mean or a statistic, with its interval. */
function estimate(found, lacking = "left out", measure = null) {
  if (found?.value == null) return absent(lacking, found?.reason);
  const interval = found.low != null && h("span.interval", ` [${amount(found.low, measure, 2)}, ${amount(found.high, measure, 2)}]`);
  return h("span", { title: found.reason }, amount(found.value, measure), interval);
}

function answerScore(run, topic, measure) {
  const [value, gaps] = [scoreOf(run, topic, measure), unjudgedOf(run, topic, measure)];
  if (value == null) return absent(gaps ? "unjudged" : "left out", !gaps && meanOf(run, measure).reason);
  return h("span", amount(value, measure), gaps > 0 && h("span.gap", { title: `${count(gaps, "item")} unjudged` }, "*"));
}

const GLYPHS = { good: "✓", part: "◐", bad: "✕", unknown: "?", bare: "○" };

function toneOf({ judge, value, weight }) {
  if (value == null) return "unknown";
  if (judge === "credibility") return value >= scoring.credibleFrom ? "good" : value < scoring.lowBelow ? "bad" : "part";
  const earned = weight < 0 ? 1 - value : value;
  return earned >= 1 ? "good" : earned <= 0 ? "bad" : "part";
}

const glyph = (tone) => h(`span.glyph.${tone}`, { "aria-hidden": "true" }, GLYPHS[tone]);
const badge = (tone, text) => h(`span.badge.${tone}`, glyph(tone), text);
const verdictName = (judgment) => (judgment.value != null ? judgment.label : judgment.status === "failed" ? "failed" : "unjudged");
const verdict = (judgment) => badge(toneOf(judgment), verdictName(judgment));

/** Why the judge decided so, and what else the judgment records. */
function grounds(judgment) {
  const { reason, rater, probabilities, flags = [] } = judgment;
  const chance = probabilities?.[judgment.label];
  const facts = [
    rater === "rule" && "by rule",
    typeof chance === "number" && `probability ${fixed(chance, 2)}`,
    ...flags.map((flag) => scoring.flags[flag] ?? spaced(flag)),
  ];
  const text = [reason, ...facts].filter(Boolean).join(" · ");
  return text && h("p.grounds", { dir: "auto" }, text);
}

function warnings(lines) {
  if (!lines.length) return null;
  const items = h("ul", lines.map((line) => h("li", line)));
  return h("details.warnings", { open: lines.length <= 3 }, h("summary", count(lines.length, "warning")), items);
}

function leftOutForSize() {
  const number = topics.filter((_, topic) => !hasDetails(topic)).length;
  if (!number) return null;
  return `To keep this page small, the answers and judgments of ${whole(number)} of ${count(topics.length, "topic")} are left out. All scores are here, and judgments.jsonl has every judgment.`;
}

function timelinesLeftOut() {
  const number = topics.filter((_, topic) => !hasTimelines(topic)).length;
  if (!number || !scoring.logged.length) return null;
  return `To keep this page small, the timelines of ${whole(number)} of ${count(topics.length, "topic")} are left out. Their measures are all here; score fewer topics (--topics) to see their steps.`;
}

const notFound = (what) => card("Not in this report", h("p", `There is no such ${what} here. `, link({}, "Go to the start")));
