// The cards next to an answer: each judge's items, and the texts that the answer was judged against.

function claimItem(judgment, state, prefix) {
  const key = markKey(judgment);
  const chosen = state.mark === key;
  const properties = { id: `mark-${prefix}${key}`, href: changed({ mark: chosen ? null : key }), dir: "auto" };
  return h(`li.judged.${chosen ? "chosen" : ""}`, verdict(judgment), h("div",
    h("span.clamped", { dir: "auto" }, claimOf(judgment)),
    itemTags(judgment),
    judgment.evidence && h("a.quote", { ...properties, title: "Mark it in the text" }, judgment.evidence),
    grounds(judgment),
    retrievalOutcome(judgment)));
}

function tally(judgments) {
  const bestFirst = [...judgments].sort((a, b) => (b.value ?? -1) - (a.value ?? -1));
  return h("p.legend",
    Array.from(grouped(bestFirst, verdictName), ([name, same]) => h("span", `${same.length} ${name}`)));
}

const goldAnswer = (gold) => gold && h("p", { dir: "auto" }, h("b", "Gold answer: "), gold);

function claimsCard(judge, judgments, { topic, state, prefix }) {
  const vitalFirst = [...judgments].sort((a, b) => b.vital - a.vital);
  const isChosen = (judgment) => markKey(judgment) === state.mark;
  return card(titleOf(judge),
    judgments.length > 1 && tally(judgments),
    displayOf(judge).drawn_from === "gold" && goldAnswer(topic.gold),
    list(vitalFirst, (judgment) => claimItem(judgment, state, prefix), 100, isChosen));
}

function sourcesCard(judge, judgments, { answer, state }) {
  const isChosen = (judgment) => markKey(judgment) === state.mark;
  const item = (judgment) => {
    const source = [...answer.sources.values()].find(({ url, id }) => (url || id) === judgment.item);
    const mark = judgment.status === "unavailable" ? badge("unknown", "unrated") : verdict(judgment);
    return h(`li.judged.${isChosen(judgment) ? "chosen" : ""}`, mark, h("div",
      source && h("b", `[${source.number}] `),
      outside(judgment.item, source?.title || judgment.item || "no source"),
      judgment.value != null && displayOf(judge).good_from < 1 && tag(fixed(judgment.value, 2)),
      source?.title && h("p.grounds", judgment.item),
      grounds(judgment)));
  };
  return card(titleOf(judge), list(judgments, item, 25, isChosen));
}

const contextName = ({ number, title, url }) => [`Context ${number}`, title || url].filter(Boolean).join(": ");

function contextsCard(answer, quote) {
  const byItem = grouped(answer.judgments.filter((j) => layoutOf(j) === "contexts"), ({ item }) => item);
  const item = (context, at) => {
    const judgments = byItem.get(`c${at}`) ?? [];
    const holdsQuote = quotedIn(context.text, quote).length > 0;
    const title = h("summary", { dir: "auto" },
      h("b", contextName(context)), context.shortened && tag("shortened here"), judgments.map((j) => [" ", verdict(j)]),
      h("span.preview", context.text.slice(0, 200) || "It has no text."));
    const content = () => [
      judgments.map((judgment) => [
        judgment.value > 0 && judgment.claim && h("p.grounds", { dir: "auto" }, `It gives: ${judgment.claim}`),
        grounds(judgment),
      ]),
      quoted(context.text, holdsQuote ? quote : judgments[0]?.evidence),
    ];
    return h("li", lazyDetails("details.context", { open: holdsQuote }, title, content));
  };
  return card("Contexts",
    answer.contexts.length ? list(answer.contexts, item, 10) : h("p.muted", "Nothing was retrieved."),
    byItem.size > 0 && answer.contexts.length > 0
      && note(`Marked by ${judgesLaidOut("contexts").map(spaced).join(" and ")}.`));
}

/** `context` is {answer, topic: its details, state, prefix}. Judges in `except` are shown elsewhere on the page. */
function sections(context, quote, except = []) {
  const { answer } = context;
  const onSentences = sentenceJudges(answer);
  const section = (judge) => {
    const { layout, explains } = displayOf(judge);
    const judgments = judgedBy(answer, judge);
    if (!judgments.length || except.includes(judge) || onSentences.includes(judge)) return null;
    if (explains && judgedBy(answer, explains).length) return null;
    if (layout === "contexts" && answer.contexts) return null;
    if (layout === "sources") return sourcesCard(judge, judgments, context);
    return !["steps", "ranking", "none"].includes(layout) && claimsCard(judge, judgments, context);
  };
  return [
    ...judges.map(section),
    answer.reference && card("Reference answer", h("div.passage", { tabindex: 0, dir: "auto" }, answer.reference)),
    answer.contexts && contextsCard(answer, quote),
  ].filter(Boolean);
}
