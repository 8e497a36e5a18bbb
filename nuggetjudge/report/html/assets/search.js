// What agents' searching buys: the outcome against effort, and correct against incorrect answers.
// The means and intervals come from search.py.

const agents = scoring?.logged ?? [];
const { effort, groups: searchGroups, outcomes = [] } = scoring?.search ?? {};
const chosenOutcome = (state) => outcomes.find(({ name }) => name === state.outcome) ?? outcomes[0];
const chosenAgent = (name, from = agents) => from.find((run) => runs[run] === name) ?? from[0];
const whyUnknown = (run, measure) => meanOf(run, measure).reason ?? "none of these answers has it";

/** A column is {title, size, mean(measure), why(measure)}. What neither has is named beneath, with the reason. */
function versus(columns, groups) {
  const rows = Object.entries(groups).flatMap(([group, names]) => (
    names.map((name) => ({ group, name, means: columns.map((column) => column.mean(name)) }))));
  const [present, lacking] = partition(rows, (row) => row.means.some((mean) => mean?.value != null));
  const size = (number) => h("span.why", `n = ${integer(number)}`);
  const cell = (name) => (mean, at) => h("td.number", mean?.value == null
    ? [absent("unknown"), h("span.why", columns[at].why(name))]
    : [estimate(mean, "", name), mean.topics !== columns[at].size && size(mean.topics)]);
  const body = ([group, members]) => h("tbody",
    h("tr.group", h("th", { colspan: 3, scope: "rowgroup" }, group)),
    members.map(({ name, means }) => h("tr", h("th", { scope: "row" }, breakable(name)), means.map(cell(name)))));
  const head = (column) => h("th.number", { scope: "col" }, h("b", column.title), size(column.size));
  const byReason = grouped(lacking.map(({ name }) => name), columns[0].why);
  return [
    h("div.scroll", h("table.versus",
      h("thead", h("tr", h("th", "Mean, 95% interval"), columns.map(head))),
      Array.from(grouped(present, (row) => row.group), body))),
    unknownNote(byReason),
  ];
}

function unknownNote(byReason) {
  const parts = Array.from(byReason, ([reason, names]) => `${names.join(", ")} (${reason})`);
  return parts.length > 0 && note(`Unknown: ${parts.join("; ")}.`);
}

function outcomeAgainstEffort({ name: outcome, byRun }) {
  const points = agents.map((run) => {
    const [across, up] = [byRun[run].effort, meanOf(run, outcome)];
    const state = { view: "search", agent: runs[run], outcome };
    return { name: runs[run], x: across?.value, y: up.value, across, up, state };
  });
  const [drawn, lacking] = partition(points, (point) => point.x != null && point.y != null);
  return card(`${outcome} against ${effort}`,
    drawn.length ? scatter(drawn, `${effort} a question`, outcome) : h("p.empty", "No run has both values."),
    note(`A dot a run, with 95% intervals. Its ${effort} are of the questions with a score on ${outcome}, `,
      "and so can differ from the leaderboard’s.",
      direction(outcome) < 0 && " Lower is better.",
      !outcomes.some(({ correctness }) => correctness) && " Accuracy is unknown: no gold answers were scored (--gold).",
      lacking.length > 0 && ` Not drawn, for lack of a value: ${lacking.map((point) => point.name).join(", ")}.`,
      agents.length < runs.length && ` Not drawn, for lack of a log: ${count(runs.length - agents.length, "run")}.`));
}

function outcomeByEffort(run, { name: outcome, byRun }) {
  const { bins } = byRun[run];
  const scale = scaleFor(bins);
  const others = topicsOf(outcome).length - sum(bins.map((bin) => bin.topics));
  const columns = [
    { title: capitalised(effort), cell: (bin) => bin.name },
    numberColumn("n", (bin) => integer(bin.topics), "muted"),
    measureColumn(outcome, (bin) => estimate(bin, "", outcome)),
    { title: ruler(scale), kind: "plot", cell: (bin) => intervalBar(scale, bin) },
  ];
  return card(`By number of ${effort}: ${runs[run]}`,
    bins.length ? h("div.board.bins", table(columns, bins)) : h("p.empty", "No answer has both values."),
    note("With 95% intervals. Hard questions draw more searches, ",
      "so this does not show what a further search would bring.",
      others > 0 && ` Left out, as skipped or without a score: ${count(others, "question")}.`));
}

function correctAgainstIncorrect(run, { name: outcome, correctness, byRun }) {
  const { halves, splitAt } = byRun[run];
  if (!halves) {
    return card("Correct against incorrect", h("p.muted", outcomes.some((other) => other.correctness)
      ? `${outcome} describes the search, and not how the answer came out. Choose another outcome.`
      : "Unknown: nothing says which answers are correct. "
        + "Score with --gold, or choose an outcome that judges the answer."));
  }
  const titles = correctness && splitAt == null ? ["Correct", "Incorrect"] : ["Better", "Worse"];
  const column = ({ size, means }, at) => ({
    title: titles[at],
    size,
    mean: (name) => means[name],
    why: (name) => (size ? whyUnknown(run, name) : "no such answers"),
  });
  return card(`${titles[0]} against ${titles[1].toLowerCase()}: ${runs[run]}`,
    versus(halves.map(column), searchGroups),
    note(
      splitAt == null
        ? `Split by ${outcome}.`
        : `Better answers beat this run’s mean ${outcome} of ${amount(splitAt, outcome)}.`,
      " The two groups hold different questions, so a difference need not be a cause."));
}

function searchHeading(state, outcome, ...pickers) {
  const choice = (view, title) => pill(view, address({ view, outcome: state.outcome }), state.view === view, title);
  return h("div.heading.view-heading",
    h("div.pills", agents.length > 1 && [choice("search", "Effort and outcome"), choice("agents", "Two agents")]),
    controls(picker("Outcome", "outcome", outcomes.map(({ name }) => name), outcome, { question: null }), pickers));
}

function searchView(state) {
  const [outcome, run] = [chosenOutcome(state), chosenAgent(state.agent)];
  const spent = (topic) => scoreOf(run, topic, effort);
  const longest = topicsOf(effort).filter((topic) => spent(topic) != null).sort((a, b) => spent(b) - spent(a));
  const names = agents.map((agent) => runs[agent]);
  return [
    searchHeading(state, outcome.name, agents.length > 1 && picker("Agent", "agent", names, runs[run])),
    h("div.halves.tops",
      h("div", outcomeAgainstEffort(outcome), outcomeByEffort(run, outcome)),
      correctAgainstIncorrect(run, outcome)),
    card(`Longest trajectories: ${runs[run]}`, table([
      { title: "Question", kind: "question", cell: (topic) => link(answerState(run, topic), question(topic)) },
      ...[effort, outcome.name].map((name) => measureColumn(name, (topic) => answerScore(run, topic, name))),
    ], longest, { size: 10 })),
  ];
}

if (outcomes.length) VIEWS.set("search", { tab: "Search", render: searchView });
