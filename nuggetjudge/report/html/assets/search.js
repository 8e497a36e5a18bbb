// What agents' searching buys: the outcome against effort, and correct against incorrect answers.

const SEARCH_GROUPS = {
  Effort: ["searches", "queries", "pages_opened", "tokens"],
  Repeats: ["repeat_rate", "exact_repeats", "reworded_repeats", "topic_shifts"],
  "Provenance of query words": ["words_from_question", "words_from_queries", "words_from_results", "words_from_memory"],
  Results: ["novelty", "evidence_recall", "evidence_first_step", "nugget_retrieved", "missed_never_retrieved", "missed_not_used"],
};
const MOST_BINS = 8;

const agents = scoring?.logged ?? [];
const outcomes = topicMeasures.filter((name) => name !== "searches");
const chosenOutcome = (state) => [state.outcome, "accuracy", summary.ranked_by, ...outcomes].find((name) => outcomes.includes(name));
const chosenAgent = (name, from = agents) => from.find((run) => runs[run] === name) ?? from[0];
const isRightOrWrong = (measure) => !isCount(measure) && scoring.scores[measure].every((own) => own.every((v) => v == null || v === 0 || v === 1));
const whyUnknown = (run, measure) => meanOf(run, measure).reason ?? "none of these answers has it";

/** A mean with Student's 95% interval; or Wilson's, which holds for few right-or-wrong scores. */
function meanOver(run, own, measure, wilson = false) {
  // A mean that the leaderboard withholds is withheld here too.
  const values = meanOf(run, measure).value == null ? [] : known(own.map((topic) => scoreOf(run, topic, measure)));
  const [n, value] = [values.length, average(values)];
  if (n && wilson) {
    const z2 = 1.96 ** 2;
    const [centre, margin] = [n * value + z2 / 2, Math.sqrt(z2 * (n * value * (1 - value) + z2 / 4))].map((v) => v / (n + z2));
    return { n, value, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
  }
  if (n < 2) return { n, value };
  const margin = (scoring.studentT[n - 2] ?? scoring.studentT.at(-1)) * Math.sqrt(sum(values.map((v) => (v - value) ** 2)) / (n - 1) / n);
  const [floor, ceiling] = scoring.limits[measure] ?? [0, 1];
  return { n, value, low: Math.max(floor ?? -Infinity, value - margin), high: Math.min(ceiling ?? Infinity, value + margin) };
}

/** A side is {title, mean(measure), why(measure)}. What neither has is named beneath, with the reason. */
function twoSides(sides, groups) {
  const rows = Object.entries(groups).flatMap(([group, names]) => names.filter((name) => measures.includes(name))
    .map((name) => ({ group, name, means: sides.map((side) => side.mean(name)) })));
  const [present, lacking] = [true, false].map((has) => rows.filter((row) => row.means.some((mean) => mean.value != null) === has));
  const cell = (name) => (mean, at) => h("td.number", mean.value == null
    ? [absent("unknown"), h("span.why", sides[at].why(name))]
    : [estimate(mean, "", name), mean.n !== sides[at].n && h("span.why", `n = ${whole(mean.n)}`)]);
  const body = ([group, own]) => h("tbody",
    h("tr.group", h("th", { colspan: 3, scope: "rowgroup" }, group)),
    own.map(({ name, means }) => h("tr", h("th", { scope: "row" }, breakable(name)), means.map(cell(name)))));
  return [
    h("div.scroll", h("table.sides",
      h("thead", h("tr", h("th", "Mean, 95% interval"), sides.map((side) => h("th.number", { scope: "col" }, h("b", side.title), h("span.why", `n = ${whole(side.n)}`))))),
      Array.from(grouped(present, (row) => row.group), body))),
    lacking.length > 0 && note("Unknown: ", Array.from(grouped(lacking, (row) => sides[0].why(row.name)), ([why, own]) => `${own.map((row) => row.name).join(", ")} (${why})`).join("; "), "."),
  ];
}

function outcomeAgainstSearches(outcome) {
  const own = topicsOf(outcome);
  const points = agents.map((run) => {
    const [effort, result] = [meanOver(run, own, "searches"), meanOf(run, outcome)];
    return { name: runs[run], x: effort.value, y: result.value, across: effort, up: result, state: { view: "search", agent: runs[run], outcome } };
  });
  const [drawn, lacking] = [true, false].map((has) => points.filter((point) => (point.x != null && point.y != null) === has));
  return card(`${outcome === "accuracy" ? "Accuracy" : outcome} against searches`,
    drawn.length ? scatter(drawn, "searches a question", outcome) : h("p.empty", "No run has both values."),
    note(`A dot a run, with 95% intervals, on the ${count(own.length, "question")} scored for ${outcome}.`,
      direction(outcome) < 0 && " Lower is better.",
      !summary.judges.set_answer && " Accuracy is unknown: no gold answers were scored (--gold).",
      lacking.length > 0 && ` Not drawn, for lack of a value: ${lacking.map((point) => point.name).join(", ")}.`,
      agents.length < runs.length && ` Not drawn, for lack of a log: ${count(runs.length - agents.length, "run")}.`));
}

/** Questions by their number of searches: each number alone, or ranges of about equal size. */
function searchBins(run, own) {
  const searches = (topic) => scoreOf(run, topic, "searches");
  const byNumber = [...grouped([...own].sort((a, b) => searches(a) - searches(b)), searches).values()];
  const bins = [];
  for (const same of byNumber) {
    const full = byNumber.length <= MOST_BINS || !bins.length || Math.max(bins.at(-1).length, same.length) >= own.length / MOST_BINS;
    bins.push(full ? same : bins.pop().concat(same));
  }
  return bins.map((bin) => ({ name: [...new Set([bin[0], bin.at(-1)].map(searches))].join("–"), bin }));
}

function outcomeWithin(run, own, outcome) {
  const wilson = isRightOrWrong(outcome);
  const rows = searchBins(run, own).map(({ name, bin }) => ({ name, ...meanOver(run, bin, outcome, wilson) }));
  const scale = axis([0, ...known(rows.flatMap((row) => [row.value, row.low, row.high]))], 4);
  const others = topicsOf(outcome).length - own.length;
  return card(`By number of searches: ${runs[run]}`,
    rows.length ? h("div.board.bins", table([
      { title: "Searches", cell: (row) => row.name },
      { title: "n", kind: "number.muted", cell: (row) => whole(row.n) },
      { title: breakable(outcome), kind: "number", cell: (row) => estimate(row, "", outcome) },
      { title: ruler(scale), kind: "plot", cell: (row) => intervalBar(scale, row) },
    ], rows)) : h("p.empty", "No answer has both values."),
    note(`${wilson ? "Wilson’s" : "Student’s"} 95% intervals. Hard questions draw more searches, so this does not show what a further search would bring.`,
      others > 0 && ` Left out, as skipped or without a score: ${count(others, "question")}.`));
}

function correctAgainstIncorrect(run, own, outcome) {
  if (judgeOf(outcome) === "process" && !outcome.startsWith("evidence_recall")) {
    return card("Correct against incorrect", h("p.muted", outcomes.includes("accuracy")
      ? `${outcome} describes the search, and not how the answer came out. Choose another outcome.`
      : "Unknown: nothing says which answers are correct. Score with --gold, or choose an outcome that judges the answer."));
  }
  const score = (topic) => scoreOf(run, topic, outcome);
  const binary = isRightOrWrong(outcome);
  const middle = binary ? 0.5 : average(own.map(score)) ?? 0;
  const better = (topic) => direction(outcome) * (score(topic) - middle) > 1e-9;
  const graded = binary && judgeOf(outcome) === "set_answer" && /accuracy|match|set_fully_correct/.test(outcome);
  const titles = graded ? ["Correct", "Incorrect"] : ["Better", "Worse"];
  const side = (title, at) => {
    const mine = own.filter((topic) => better(topic) === !at);
    return { title, n: mine.length, mean: (name) => meanOver(run, mine, name), why: (name) => (mine.length ? whyUnknown(run, name) : "no such answers") };
  };
  return card(`${titles[0]} against ${titles[1].toLowerCase()}: ${runs[run]}`,
    twoSides(titles.map(side), SEARCH_GROUPS),
    note(binary ? `Split by ${outcome}.` : `Better answers beat this run’s mean ${outcome} of ${amount(middle, outcome)}.`,
      " The two sides hold different questions, so a difference need not be a cause."));
}

function searchHeading(state, outcome, ...pickers) {
  const pill = (view, title) => h("a", { id: `show-${view}`, href: address({ view, outcome: state.outcome }), "aria-current": state.view === view && "true" }, title);
  return h("div.heading.bare-heading",
    h("div.pills", agents.length > 1 && [pill("search", "Effort and outcome"), pill("agents", "Two agents")]),
    controls(picker("Outcome", "outcome", outcomes, outcome, { question: null }), pickers));
}

function searchView(state) {
  const [outcome, run] = [chosenOutcome(state), chosenAgent(state.agent)];
  const own = topicsOf(outcome).filter((topic) => meanOf(run, outcome).value != null && scoreOf(run, topic, outcome) != null && scoreOf(run, topic, "searches") != null);
  const longest = ordered(topicsOf("searches").filter((topic) => scoreOf(run, topic, "searches") != null), (topic) => -scoreOf(run, topic, "searches"), "searches");
  return [
    searchHeading(state, outcome, agents.length > 1 && picker("Agent", "agent", agents.map((at) => runs[at]), runs[run])),
    timelinesLeftOut() && h("p.warnings", timelinesLeftOut()),
    h("div.halves.tops", h("div", outcomeAgainstSearches(outcome), outcomeWithin(run, own, outcome)), correctAgainstIncorrect(run, own, outcome)),
    card(`Longest trajectories: ${runs[run]}`, table([
      { title: "Question", kind: "question", cell: (topic) => link(answerState(run, topic), question(topic)) },
      ...["searches", outcome].map((name) => ({ title: breakable(name), kind: "number", cell: (topic) => answerScore(run, topic, name) })),
    ], longest, { size: 10 })),
  ];
}

const hasSearchView = agents.length > 0 && topicMeasures.includes("searches");
if (hasSearchView) VIEWS.set("search", { tab: "Search", render: searchView });
