// One trajectory, step by step. Every mark is a word or a shape as well as a colour.

const ORIGINS = {
  question: "the question",
  queries: "an earlier query",
  results: "results",
  memory: "memory",
  unknown: "unknown",
};
const REPEATS = { exact: ["bad", "exact repeat", "="], reworded: ["part", "reworded repeat", "≈"] };
const RELATIONS = { specialisation: "↘", generalisation: "↗", exploration: "→", repetition: "↻" };
const STEP_NAMES = { search: "Search", open: "Open", answer: "Answer", other: "Tool" };
const UNTRACED = "the log lacks the question or some retrieved text";
const FEWEST_SEARCHES_FOR_A_STRIP = 8;

function fromOrigin(origin, text) {
  const title = origin === "unknown" ? `unknown: ${UNTRACED}` : `from ${ORIGINS[origin]}`;
  return h(`span.word.from-${origin}`, { title }, text);
}

/** A query as timelines.py packed it. */
function queryOf([repeat, relation, shift, ...flat]) {
  const pieces = flat.flatMap((text, at) => (at % 2 ? [] : { text, origin: flat[at + 1] }));
  return { repeat, relation, shift, pieces };
}

function queryLine({ repeat, relation, shift, pieces }) {
  const fresh = ["results", "memory"].map((origin) => {
    const words = distinct(pieces.filter((piece) => piece.origin === origin).map((piece) => piece.text));
    return words.length > 0 && h("span", `from ${origin}: `, h("bdi", words.join(", ")));
  });
  return h("div.query",
    h("p.asked", { dir: "auto" }, pieces.map(({ text, origin }) => (origin ? fromOrigin(origin, text) : text))),
    h("p.marks",
      repeat && badge(...REPEATS[repeat]),
      shift && badge("neutral", "topic shift", "⇄"),
      relation && h("span", `${RELATIONS[relation]} ${relation}`),
      fresh));
}

function noveltyOf({ novelty, found }) {
  if (novelty == null) return found > 0 && absent("novelty unknown: an earlier search’s results are not in the log");
  return h("span.novelty", h("i", { "--share": novelty, "aria-hidden": "true" }), `${percent(novelty, 1)} new`);
}

function stepResults(step) {
  const { kind, found, seen, names, hits } = step;
  if (step.unrun || kind === "answer" || (kind === "other" && !seen)) return null;
  if (found == null) {
    return h("p.marks", absent(`${kind === "search" ? "results and novelty" : "result"} unknown: not in the log`));
  }
  const line = [
    h("span", found ? count(found, "result") : "nothing found"),
    kind === "search" && noveltyOf(step),
    hits && badge("good", h("span", "evidence: ", h("bdi", hits.join(", ")))),
  ];
  if (!seen && !names) return h("p.marks", line);
  return h("details.results", h("summary.marks", line),
    seen && h("div.passage", { dir: "auto" }, seen),
    names && h("ul",
      names.map((name) => h("li", outside(name))),
      found > names.length && h("li", `and ${integer(found - names.length)} more`)));
}

function stepVerdicts(judgments = []) {
  const described = (judgment) => {
    const { item, value, reason } = judgment;
    const criterion = item.split(":")[1];
    const text = `${criterion === "redundancy" ? "non-redundancy" : criterion}: ${verdictName(judgment)}`;
    if (value === 1) return h("span", { title: reason }, glyph("good"), " ", text);
    return [badge(toneOf(judgment), text), reason && h("span", { dir: "auto" }, reason)];
  };
  return Array.from(grouped(judgments, ({ judge }) => judge), ([judge, same]) => (
    h("p.marks", h("span", titleOf(judge)), same.map(described))));
}

/** A bar a search, so that a long trajectory's shape shows at a glance. */
function strip(searches) {
  const bar = ({ queries: asked, number, novelty, hits }) => {
    const [tone = "", repeat, sign] = REPEATS[asked.find((query) => query.repeat)?.repeat] ?? [];
    const newness = novelty == null ? "no novelty known" : `${percent(novelty, 1)} new`;
    const title = [`Search ${number}`, newness, repeat, hits && "evidence"].filter(Boolean).join(", ");
    return h(`span.${hits ? "good" : tone}`, { title },
      h(`i.${novelty == null ? "void" : ""}`, { "--share": novelty }), hits ? GLYPHS.good : sign);
  };
  return [
    h("div.strip", { "aria-hidden": "true" }, searches.map(bar)),
    note("A bar a search, as high as its share of new results, and hatched if it has no such share. ",
      "= exact repeat, ≈ reworded, ✓ evidence."),
  ];
}

function searchFigures({ run, topic }) {
  const names = judges.flatMap((judge) => displayOf(judge).search_figures).filter((name) => measures.includes(name));
  const [present, lacking] = partition(names, (name) => scoreOf(run, topic, name) != null);
  return [
    h("dl.figures", present.map((name) => figure(spaced(name), answerScore(run, topic, name)))),
    unknownNote(grouped(lacking, (name) => scoring.measures[name].whyAbsent ?? "not in the log")),
  ];
}

function stepRow(step) {
  const { kind, tool, target, unrun } = step;
  const action = h("p.asked", { dir: "auto" },
    tool && [h("code", tool), " "], target || (kind === "search" && absent("query unknown: not in the log")));
  return h(`li.step.${kind}.${unrun ? "unrun" : ""}`,
    h("span.kind", STEP_NAMES[kind], step.number && ` ${step.number}`),
    h("div",
      h("div", step.queries.length ? step.queries.map(queryLine) : action),
      h("div",
        unrun && h("p.marks", badge("unknown", "written, never run", "⊘")),
        stepResults(step),
        stepVerdicts(step.verdicts))));
}

function timeline(answer) {
  const { log } = answer;
  const verdicts = grouped(answer.judgments.filter((j) => layoutOf(j) === "steps"), (j) => j.item.split(":")[0]);
  let number = 0;
  const steps = log.steps.map((step, at) => ({
    ...step,
    queries: (step.queries ?? []).map(queryOf),
    verdicts: verdicts.get(`t${at}`),
    number: step.kind === "search" && !step.unrun && ++number,
  }));
  if (steps.at(-1)?.kind !== "answer") {
    steps.push({ kind: "answer", queries: [], target: log.answer || absent("none is in the log") });
  }
  steps.at(-1).verdicts = verdicts.get(`t${log.steps.length}`);
  const searches = steps.filter((step) => step.number);
  const untraced = steps.some((step) => step.queries.some(({ pieces }) => pieces.some((p) => p.origin === "unknown")));
  const legend = ([origin, name]) => (origin !== "unknown" || untraced) && fromOrigin(origin, name);
  const parent = h("ol.timeline");
  return [
    log.cutOff && h("p.warnings",
      h("b", "The log is cut off. "), "The agent may have done more than is shown and counted here."),
    searchFigures(answer),
    searches.length >= FEWEST_SEARCHES_FOR_A_STRIP && strip(searches),
    searches.some((step) => step.queries.length)
      && h("p.legend.origins", h("span", "Words from"), Object.entries(ORIGINS).map(legend)),
    parent,
    paged(parent, steps, stepRow, 50),
    note(`Log format: ${log.format}.`,
      log.reward != null && ` The log’s own reward is ${log.reward}.`,
      log.evidence > 0 && ` The qrels name ${count(log.evidence, "document")} as evidence.`,
      untraced && ` A word’s origin is unknown where ${UNTRACED}.`,
      log.brief && " To keep this page small, the results’ text and names are left out."),
  ];
}

/** The timeline, or why there is none. */
function timelineOf(topic, run) {
  if (!topic) return h("p.warnings", leftOutForSize());
  const answer = topic.answers[run];
  if (answer.skipped) return h("p.muted", "The run skipped this topic.");
  return answer.log ? timeline(answer) : h("p.muted", "This answer came without a log.");
}
