// The cards beside an answer. To give a judge its own, add a function to SECTIONS.

function itemTags({ vital, weight, mandatory, axis: group, judge }) {
  return [
    vital && tag("vital"),
    judge === "criteria" && tag(weight < 0 ? `fault, weight ${fixed(weight, weight % 1 ? 2 : 0)}` : `weight ${weight}`),
    mandatory && tag("mandatory"),
    group && tag(group),
  ];
}

const markKey = (judgment) => `${judgment.judge}:${judgment.item}`;

/** Of a missed nugget: is the retriever or the writer at fault? */
function fate({ retrieved }) {
  if (!retrieved) return null;
  if (retrieved.value == null) return h("p.marks.fate", badge("unknown", "unknown whether retrieved"), h("span", retrieved.reason));
  if (retrieved.value < 1) return h("p.marks.fate", signed("said", "∅", "never retrieved"), retrieved.value > 0 && h("span", "only a part of it was"));
  return h("p.marks.fate", signed("said", "↧", "retrieved, not used"), retrieved.evidence && h("q", { dir: "auto" }, retrieved.evidence));
}

function claimItem(judgment, state) {
  const key = markKey(judgment);
  const chosen = state.mark === key;
  const quote = judgment.evidence && h("a.quote",
    { id: `mark-${key}`, href: changed({ mark: chosen ? null : key }), title: "Mark it in the answer", dir: "auto" }, judgment.evidence);
  return h(`li.judged.${chosen ? "chosen" : ""}`, verdict(judgment),
    h("div", h("span", { dir: "auto" }, judgment.claim || judgment.item), itemTags(judgment), quote, grounds(judgment), fate(judgment)));
}

function tally(judgments) {
  return h("p.legend", Array.from(grouped([...judgments].sort((a, b) => (b.value ?? -1) - (a.value ?? -1)), verdictName), ([name, own]) => h("span", `${own.length} ${name}`)));
}

function claims(title, judgments, state, ...before) {
  return card(title, tally(judgments), before, h("ul.items", judgments.map((judgment) => claimItem(judgment, state))));
}

function sources(title, judgments, answer) {
  const numbered = [...answer.sources.values()];
  const item = (judgment) => {
    const source = numbered.find((own) => (own.url || own.id) === judgment.item);
    const name = outside(judgment.item, source?.title || judgment.item || "no source");
    return h("li.judged", judgment.status === "unavailable" && judgment.judge === "credibility" ? badge("unknown", "unrated") : verdict(judgment),
      h("div", source && h("b", `[${source.number}] `), name,
        judgment.judge === "credibility" && judgment.value != null && tag(fixed(judgment.value, 2)),
        source?.title && h("p.grounds", judgment.item), grounds(judgment)));
  };
  return card(title, list(judgments, item, 25));
}

/** By judge: (its judgments, {answer, topic: its details, state}) => a card. Others get a plain list. */
const SECTIONS = new Map([
  ["nuggets", (own, { state }) => claims("Nuggets", [...own].sort((a, b) => b.vital - a.vital), state)],
  ["criteria", (own, { state }) => claims("Criteria", own, state)],
  ["set_answer", (own, { state, topic }) => claims("Gold parts and extras", own, state, h("p", { dir: "auto" }, h("b", "Gold answer: "), topic.gold))],
  ["credibility", (own, { answer }) => sources("Sources", own, answer)],
  ["links", (own, { answer }) => sources("Links", own, answer)],
  ["retrieved", (own, { answer, state }) => !judgedBy(answer, "nuggets").length && claims("Nuggets in the retrieved text", own, state)],
  // These are shown on the sentences, the timeline and the ranked list.
  ...["support", "critic", "retrieval", "relevance"].map((name) => [name, () => null]),
]);

function sections(context) {
  return judges.map(([name]) => {
    const own = judgedBy(context.answer, name);
    if (!own.length) return null;
    return SECTIONS.has(name) ? SECTIONS.get(name)(own, context) : claims(spaced(name), own, context.state);
  }).filter(Boolean);
}
