// One judgment: its verdict, and how the judge came to it. A tone always has a sign as well as a colour.

const GLYPHS = { good: "✓", part: "◐", bad: "✕", contradicted: "≠", unknown: "?", uncited: "○", neutral: "•" };

function toneOf(judgment) {
  const { judge, value, weight } = judgment;
  if (value == null) return "unknown";
  const { good_from: goodFrom, bad_below: badBelow, graded } = displayOf(judge);
  if (!graded) return "neutral";
  const earned = weight < 0 ? 1 - value : value;
  if (earned >= goodFrom) return "good";
  if (isContradicted(judgment)) return "contradicted";
  return earned <= 0 || earned < badBelow ? "bad" : "part";
}

function verdictName(judgment) {
  if (judgment.value == null) return judgment.status === "failed" ? "failed" : "unjudged";
  if (toneOf(judgment) === "contradicted") return "contradicted";
  return judgment.label && !displayOf(judgment.judge).numeric ? judgment.label : plain(judgment.value);
}

const glyph = (tone, sign = GLYPHS[tone]) => h(`span.glyph.${tone}`, { "aria-hidden": "true" }, sign);
const badge = (tone, text, sign) => h(`span.badge.${tone}`, glyph(tone, sign), text);
const verdict = (judgment) => badge(toneOf(judgment), verdictName(judgment));

/** Why the judge decided so, and what else the judgment records. */
function grounds(judgment) {
  const { reason, rater, probabilities, flags = [] } = judgment;
  const chance = probabilities?.[judgment.label];
  const facts = [
    reason,
    rater === "rule" && "by rule",
    typeof chance === "number" && `probability ${fixed(chance, 2)}`,
    ...flags.filter((flag) => flag in scoring.flags).map((flag) => scoring.flags[flag]),
  ].filter(Boolean);
  return [
    facts.length > 0 && h("p.grounds", { dir: "auto" }, facts.join(" · ")),
    judgment.votes && panelVotes(judgment),
    judgment.steps && judgeSteps(judgment.steps),
  ];
}

function panelVotes(judgment) {
  const disputed = isDisputed(judgment);
  const vote = ({ rater, label, reason }) => h("li", h("bdi", rater), ": ", h("b", label), reason && ` · ${reason}`);
  return h(`details.process.${disputed ? "disputed" : ""}`, { open: disputed },
    h("summary", disputed ? "The panel disagrees" : `The panel of ${judgment.votes.length} agrees`),
    h("ul", judgment.votes.map(vote)));
}

function judgeSteps(steps) {
  const step = ({ tool, input, output }) => h("li",
    h("code", tool), " ", h("bdi", input), output && h("div.passage", { tabindex: 0, dir: "auto" }, output));
  const title = h("summary", `The judge took ${count(steps.length, "step")}`);
  return lazyDetails("details.process", {}, title, () => h("ol", steps.map(step)));
}

/** Of an item that the answer misses: is the retriever or the generator at fault? */
function retrievalOutcome({ retrieved }) {
  if (!retrieved) return null;
  const line = (mark, detail) => h("p.marks.fate", mark, detail);
  if (retrieved.value == null) return line(badge("unknown", "unknown whether retrieved"), h("span", retrieved.reason));
  if (retrieved.value <= 0) return line(badge("neutral", "never retrieved", "∅"));
  if (retrieved.value < 1) return line(badge("neutral", "only partly retrieved", "∅"));
  const quote = retrieved.evidence && h("q", { dir: "auto" }, retrieved.evidence);
  return line(badge("neutral", "retrieved, not used", "↧"), quote);
}

/** The stretches of a claim that its text lacks or contradicts, for `marked`. */
function faultsIn(text, judgment) {
  const kind = judgment && isContradicted(judgment) ? "fault.contradicted" : "fault";
  return known((judgment?.unsupported ?? []).map((piece) => locate(text, piece))).map((span) => [...span, kind]);
}

function claimOf(judgment) {
  const text = judgment.claim || (judgment.rater === "rule" ? "The answer as a whole." : judgment.item);
  return marked(text, ...faultsIn(text, judgment));
}

function itemTags({ vital, weight, mandatory, axis: group, judge }) {
  const weighted = displayOf(judge).drawn_from === "criterion";
  return [
    vital && tag("vital"),
    weighted && tag(weight < 0 ? `fault, weight ${plain(weight)}` : `weight ${weight}`),
    mandatory && tag("mandatory"),
    group && tag(group),
  ];
}

/** Where a quote is in a text. A quote of several lines may come from several places. */
function quotedIn(text, quote) {
  const entire = locate(text, quote);
  return entire ? [entire] : known((quote ?? "").split("\n").map((line) => locate(text, line)));
}

/** A long text in a box, with the quote marked. A quote that is not in it stands above. */
function quoted(text, quote) {
  const spans = quotedIn(text, quote);
  const box = text && h("div.passage", { tabindex: 0, dir: "auto" }, marked(text, ...spans));
  if (spans.length) requestAnimationFrame(() => (box.scrollTop = box.querySelector("mark").offsetTop - 48));
  return [quote && !spans.length && h("blockquote", { dir: "auto" }, h("mark", quote)), box];
}
