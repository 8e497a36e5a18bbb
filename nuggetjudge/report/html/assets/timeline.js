// One trajectory, step by step. Every mark is a word or a shape as well as a colour.

const ORIGINS = { question: "the question", queries: "an earlier query", results: "results", memory: "memory", unknown: "unknown" };
const REPEATS = { exact: ["bad", "=", "exact repeat"], reworded: ["part", "≈", "reworded repeat"] };
const RELATIONS = { specialisation: "↘", generalisation: "↗", exploration: "→", repetition: "↻" };
const STEP_NAMES = { search: "Search", open: "Open", answer: "Answer", other: "Tool" };
const UNTRACED = "the log lacks the question or some retrieved text";
const FEWEST_SEARCHES_FOR_A_STRIP = 8;

const signed = (tone, sign, text) => h(`span.badge.${tone}`, h("span.glyph", { "aria-hidden": "true" }, sign), text);
const fromOrigin = (origin, text) => h(`span.word.from-${origin}`, { title: origin === "unknown" ? `unknown: ${UNTRACED}` : `from ${ORIGINS[origin]}` }, text);

/** A query as timelines.py packed it. */
function queryOf([repeat, relation, shift, ...flat]) {
  const pieces = flat.flatMap((text, at) => (at % 2 ? [] : { text, origin: flat[at + 1] }));
  return { repeat, relation, shift, pieces };
}

function queryLine({ repeat, relation, shift, pieces }) {
  const fresh = ["results", "memory"].map((origin) => {
    const own = new Set(pieces.filter((piece) => piece.origin === origin).map((piece) => piece.text));
    return own.size > 0 && h("span", `from ${origin}: `, h("bdi", [...own].join(", ")));
  });
  return h("div.query",
    h("p.asked", { dir: "auto" }, pieces.map(({ text, origin }) => (origin ? fromOrigin(origin, text) : text))),
    h("p.marks",
      repeat && signed(...REPEATS[repeat]),
      shift && signed("said", "⇄", "topic shift"),
      relation && h("span", `${RELATIONS[relation]} ${relation}`),
      fresh));
}

function noveltyOf(step) {
  if (step.novelty != null) return h("span.novelty", h("i", { "--share": step.novelty, "aria-hidden": "true" }), `${percent(step.novelty, 1)} new`);
  return step.found > 0 && absent("novelty unknown: an earlier search’s results are not in the log");
}

function stepResults(step) {
  if (step.unrun || step.kind === "answer" || (step.kind === "other" && !step.seen)) return null;
  if (step.found == null) return h("p.marks", absent(`${step.kind === "search" ? "results and novelty" : "result"} unknown: not in the log`));
  const line = [
    h("span", step.found ? count(step.found, "result") : "nothing found"),
    step.kind === "search" && noveltyOf(step),
    step.hits && badge("good", h("span", "evidence: ", h("bdi", step.hits.join(", ")))),
  ];
  if (!step.seen && !step.names) return h("p.marks", line);
  return h("details.results", h("summary.marks", line),
    step.seen && h("div.passage", { dir: "auto" }, step.seen),
    step.names && h("ul", step.names.map((name) => h("li", outside(name))), step.found > step.names.length && h("li", `and ${whole(step.found - step.names.length)} more`)));
}

function criticVerdicts(verdicts = []) {
  if (!verdicts.length) return null;
  const described = ([item, status, label, value, reason]) => {
    const [criterion, judgment] = [item.split(":")[1], { status, label, value }];
    const name = criterion === "redundancy" ? "non-redundancy" : criterion;
    const text = `${name}: ${verdictName(judgment)}`;
    return value === 1 ? h("span", { title: reason }, glyph("good"), " ", text) : [badge(toneOf(judgment), text), reason && h("span", { dir: "auto" }, reason)];
  };
  return h("p.marks.critic", h("span", "Critic"), verdicts.map(described));
}

/** A bar a search, so that a long trajectory's shape shows at a glance. */
function strip(searches) {
  const bar = (step) => {
    const repeat = step.queries.find((query) => query.repeat)?.repeat;
    const facts = [`Search ${step.number}`, step.novelty == null ? "no novelty known" : `${percent(step.novelty, 1)} new`, repeat && REPEATS[repeat][2], step.hits && "evidence"];
    const [tone, sign] = step.hits ? ["good", GLYPHS.good] : REPEATS[repeat] ?? [""];
    return h(`span.${tone}`, { title: facts.filter(Boolean).join(", ") }, h(`i.${step.novelty == null ? "void" : ""}`, { "--share": step.novelty }), sign);
  };
  return [h("div.strip", { "aria-hidden": "true" }, searches.map(bar)), note("A bar a search, as high as its share of new results, and hatched if it has no such share. = exact repeat, ≈ reworded, ✓ evidence.")];
}

function searchFigures(run, topic, log) {
  const names = ["searches", "pages_opened", "tokens", "exact_repeats", "reworded_repeats", "novelty", "evidence_recall"].filter((name) => measures.includes(name));
  const [present, lacking] = [true, false].map((has) => names.filter((name) => (scoreOf(run, topic, name) != null) === has));
  const why = (name) => (name === "novelty" && log.steps.every((step) => step.kind !== "search" || step.unrun || step.found === 0) ? "there are no search results" : scoring.whyAbsent[name]);
  return [
    h("dl.figures", present.map((name) => h("div", h("dt", spaced(name)), h("dd", answerScore(run, topic, name))))),
    lacking.length > 0 && note("Unknown: ", Array.from(grouped(lacking, why), ([reason, own]) => `${own.map(spaced).join(" and ")} (${reason ?? "not in the log"})`).join("; "), "."),
  ];
}

function timeline(log, run, topic) {
  const verdicts = grouped(log.critic, ([item]) => item.split(":")[0]);
  let number = 0;
  const steps = log.steps.map((step, at) => ({
    ...step, queries: (step.queries ?? []).map(queryOf), verdicts: verdicts.get(`t${at}`), number: step.kind === "search" && !step.unrun && ++number,
  }));
  if (steps.at(-1)?.kind !== "answer") steps.push({ kind: "answer", queries: [], target: log.answer || absent("none is in the log") });
  steps.at(-1).verdicts = verdicts.get(`t${log.steps.length}`);
  const searches = steps.filter((step) => step.number);
  const used = new Set(steps.flatMap((step) => step.queries.flatMap((query) => query.pieces.map((piece) => piece.origin))));
  const row = (step) => h(`li.step.${step.kind}.${step.unrun ? "unrun" : ""}`,
    h("span.kind", STEP_NAMES[step.kind], step.number && ` ${step.number}`),
    h("div",
      h("div",
        step.queries.map(queryLine),
        !step.queries.length && h("p.asked", { dir: "auto" }, step.tool && [h("code", step.tool), " "], step.target || (step.kind === "search" && absent("query unknown: not in the log")))),
      h("div", step.unrun && h("p.marks", signed("unknown", "⊘", "written, never run")), stepResults(step), criticVerdicts(step.verdicts))));
  const parent = h("ol.timeline");
  return [
    log.cutOff && h("p.warnings", h("b", "The log is cut off. "), "The agent may have done more than is shown and counted here."),
    searchFigures(run, topic, log),
    searches.length >= FEWEST_SEARCHES_FOR_A_STRIP && strip(searches),
    searches.some((step) => step.queries.length) && h("p.legend.origins", h("span", "Words from"),
      Object.entries(ORIGINS).map(([origin, name]) => (origin !== "unknown" || used.has(origin)) && fromOrigin(origin, name))),
    parent,
    paged(parent, steps, row, 50),
    note(`Log format: ${log.format}.`,
      log.reward != null && ` The log’s own reward is ${log.reward}.`,
      log.evidence > 0 && ` The qrels name ${count(log.evidence, "document")} as evidence.`,
      used.has("unknown") && ` A word’s origin is unknown where ${UNTRACED}.`,
      log.brief && " To keep this page small, the results’ text and names are left out."),
  ];
}

/** The timeline, or why there is none. */
async function timelineOf(run, topic) {
  if (skipped(run, topic)) return h("p.muted", "The run skipped this topic.");
  const logs = await timelines(topic);
  if (!logs) return h("p.warnings", timelinesLeftOut());
  return logs[run] ? timeline(logs[run], run, topic) : h("p.muted", "This answer came without a log.");
}
