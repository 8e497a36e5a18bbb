// The usual questions, asked of every judgment. A filter finds judgments among one topic's answers.

const each = (test) => (answers) => answers.flatMap((answer) => answer.judgments.filter(test));

function missedByAll(judge) {
  const counts = (j) => j.judge === judge && j.claim && (j.vital || displayOf(judge).drawn_from !== "nugget");
  return (answers) => [...grouped(each(counts)(answers), ({ item, claim }) => `${item} ${claim}`).values()]
    .filter((same) => same.every((judgment) => judgment.value === 0))
    .map((same) => ({ ...same[0], runsMissing: same.length }));
}

function unsupportedSentences(judge) {
  return (answers) => answers.flatMap((answer) => [...grouped(judgedBy(answer, judge), sentenceOf).values()])
    .filter((citations) => citations.every((judgment) => citedBy(judgment) && judgment.value === 0))
    .map(([first]) => first);
}

function holes(answers) {
  return answers.flatMap(({ ranking, run, topic }) => (ranking?.top ?? []).flatMap(([item, grade], at) => (
    grade == null ? { run, topic, item, hole: at + 1 } : [])));
}

/** The filters that follow from what a judge declares. */
function filtersOf(judge) {
  const { layout, drawn_from: drawnFrom, explains, faults, graded, item_name: itemName } = displayOf(judge);
  const items = drawnFrom === "nugget" ? "Vital nuggets" : `${itemName}s`;
  const isFault = (j) => j.judge === judge && ["bad", "contradicted"].includes(toneOf(j));
  const retrieval = (test) => each(({ retrieved: j }) => j?.judge === judge && j.value != null && test(j));
  // Among sources, a zero by rule stands for an answer that has none.
  if (faults) return [{ ...faults, find: each((j) => isFault(j) && (layout !== "sources" || j.item)) }];
  if (explains) {
    return [
      { key: "unretrieved", title: "Never retrieved", find: retrieval(({ value }) => value < 1),
        about: `${itemName}s that are fully in neither the answer nor the retrieved text. Many: mend the retriever.` },
      { key: "unused", title: "Retrieved, not used", find: retrieval(({ value }) => value === 1),
        about: `${itemName}s that are in the retrieved text, and not fully in the answer. Many: mend the generator.` },
    ];
  }
  if (drawnFrom) {
    return [{ key: "missed", title: `${items} missed`, find: missedByAll(judge),
      about: `${items} for which no run that was judged on them got any credit: hard to find, or badly written.`,
      aboutOneRun: `${items} for which this run got no credit.` }];
  }
  if (layout === "citations") {
    return [
      { key: "unsupported", title: "Unsupported claims", find: unsupportedSentences(judge),
        about: "Sentences whose citations were all judged, and of which none gives any support." },
      { key: "uncited", title: "Uncited sentences", find: each((j) => j.judge === judge && j.claim && isUncited(j)),
        about: "Sentences that cite nothing." },
    ];
  }
  if (!graded || !["list", "sentences"].includes(layout)) return [];
  return [{ key: judge, title: `${titleOf(judge)}: no credit`, find: each(isFault),
    about: "Items with the lowest label." }];
}

function allFilters() {
  const filters = judges.flatMap((judge) => filtersOf(judge).map((filter) => ({ ...filter, judge })));
  const repeats = (filter, at) => filters.findIndex(({ key }) => key === filter.key) < at;
  const named = (filter) => (
    { ...filter, key: `${filter.key}-${filter.judge}`, title: `${filter.title} (${filter.judge})` });
  return [
    ...filters.map((filter, at) => (repeats(filter, at) ? named(filter) : filter)),
    { key: "contradicted", title: "Contradicted", find: each(isContradicted), optional: true,
      about: "Claims of which the text says otherwise, which is worse than saying nothing." },
    { key: "disputed", title: "The panel disagrees", find: each(isDisputed), optional: true,
      about: "The members of the panel gave different labels. To settle them: nuggetjudge label --disputed" },
    { key: "holes", title: "Holes", find: holes, optional: !scoring.ranked.results,
      about: "Top results that people did not grade. The measures count them as not relevant." },
    { key: "failed", title: "Failed judgments", find: each((j) => j.status === "failed"),
      about: "The judge gave no valid verdict, or the budget ran out. Scoring again asks only for these." },
    { key: "unavailable", title: "Could not be judged", find: each((j) => j.status === "unavailable"),
      about: "Something was lacking, such as a passage’s text, a rating or a label." },
  ];
}

/** The view that shows this judgment, marked. */
function stateFor(judgment) {
  const { run, topic, judge, item } = judgment;
  if (judgment.hole || layoutOf(judgment) === "ranking") return answerState(run, topic, { result: item });
  if (judgment.runsMissing > 1) return { view: "topic", topic: topics[topic], a: runs[run], mark: markKey(judgment) };
  if (isOnSentence(judgment)) return answerState(run, topic, { marks: judge, open: sentenceOf(judgment) });
  return answerState(run, topic, { mark: markKey(judgment) });
}

function finding(judgment) {
  const { run, topic, judge, hole, runsMissing } = judgment;
  const all = runsMissing === runs.length ? "all " : "";
  const who = runsMissing > 1 ? all + count(runsMissing, "run") : runs[run];
  const uncited = !hole && isUncited(judgment);
  const mark = hole ? badge("unknown", "hole") : uncited ? badge("uncited", "uncited") : verdict(judgment);
  return h("li.judged", mark, h("div",
    h("a.claim.clamped", { href: address(stateFor(judgment)), dir: "auto" }, claimOf(judgment)),
    h("p.grounds", [who, hole ? `at rank ${hole}` : judge, question(topic)].join(" · ")),
    isContradicted(judgment) && judgment.evidence && h("p.quote", { dir: "auto" }, judgment.evidence),
    !(runsMissing > 1) && !uncited && [grounds(judgment), retrievalOutcome(judgment)]));
}

async function findingsView(state) {
  const [run, topic] = [runs.indexOf(state.run), topics.indexOf(state.topic)];
  const loaded = known(await Promise.all((topic < 0 ? shownTopics() : [topic]).map(details)));
  const apply = (filter) => loaded.flatMap(({ answers }) => filter.find(run < 0 ? answers : [answers[run]]));
  const filters = allFilters().map((filter) => ({ ...filter, found: apply(filter) }))
    .filter(({ optional, found }) => found.length || !optional);
  const chosen = filters.find(({ key }) => key === state.show)
    ?? filters.find(({ found }) => found.length) ?? filters[0];
  const choice = ({ key, title, found }) => pill(key, changed({ show: key }), key === chosen.key, title, found.length);
  return [
    leftOutForSize() && h("p.warnings", leftOutForSize(), " The counts below are of the topics that were kept."),
    card("",
      heading("Findings",
        picker("Run", "run", [["", "all runs"], ...runs], runs[run] ?? ""),
        picker("Topic", "topic", [["", "all topics"], ...topicOptions(topic)], topics[topic] ?? "")),
      h("div.pills", filters.map(choice)),
      h("p.muted", ((run >= 0 || runs.length === 1) && chosen.aboutOneRun) || chosen.about),
      chosen.found.length ? list(chosen.found, finding) : h("p.empty", "There are none.")),
  ];
}

if (scoring) VIEWS.set("findings", { tab: "Findings", sliced: true, render: findingsView });
