// Two agents side by side: their measures, where they differ, and how each went about one question.

/** Groups of the questions that both have a score on, each with the widest gaps first. */
function differences(pair, outcome) {
  const gap = (topic, name) => (scoreOf(pair[0], topic, name) ?? NaN) - (scoreOf(pair[1], topic, name) ?? NaN);
  const size = (topic, name) => Math.abs(gap(topic, name)) || 0;
  const shared = topicsOf(outcome).filter((topic) => !Number.isNaN(gap(topic, outcome)))
    .sort((a, b) => size(b, outcome) - size(a, outcome) || size(b, effort) - size(a, effort));
  const leading = (sign) => shared.filter((topic) => Math.sign(direction(outcome) * gap(topic, outcome)) === sign);
  return [
    { key: "a", title: "A is better", found: leading(1) },
    { key: "b", title: "B is better", found: leading(-1) },
    { key: "same", title: "The same", found: leading(0) },
  ];
}

function agentMeasuresCard(pair, titles, outcome) {
  const searching = Object.values(searchGroups).flat();
  const results = distinct([outcome, ...headlines]).filter((name) => !searching.includes(name));
  const column = (run, at) => ({
    title: titles[at],
    size: meanOf(run, outcome).topics ?? 0,
    mean: (name) => meanOf(run, name),
    why: (name) => whyUnknown(run, name),
  });
  return card("Measures",
    versus(pair.map(column), { Outcome: results, ...searchGroups }),
    note("The leaderboard’s means. To test a difference, use ", h("code", "nuggetjudge compare"), "."));
}

function differencesCard(pair, outcome, groups, group, current) {
  const choice = ({ key, title, found }) => (
    pill(key, changed({ show: key, question: null }), key === group.key, title, found.length));
  const both = (name) => (topic) => (
    pair.map((run, at) => h("div", h("span.muted.small", `${"AB"[at]} `), answerScore(run, topic, name))));
  const name = (topic) => h("a",
    { href: changed({ question: topics[topic] }), dir: "auto", "aria-current": topic === current && "true" },
    question(topic));
  const columns = [
    { title: "Question", kind: "question", cell: name },
    ...[outcome, effort].map((measure) => measureColumn(measure, both(measure))),
  ];
  const rowKind = (topic) => (topic === current ? "current" : "");
  return card("Where they differ",
    h("div.pills", groups.map(choice)),
    group.found.length ? table(columns, group.found, { size: 12, rowKind }) : h("p.empty", "There are none."),
    note(`By ${outcome}, where both have a score. The widest gaps come first, then the widest in ${effort}. `,
      "Choose a question for its two timelines."));
}

async function agentsView(state) {
  const outcome = chosenOutcome(state).name;
  const first = chosenAgent(state.a);
  const others = agents.filter((run) => run !== first);
  const pair = [first, chosenAgent(state.b, others)];
  const titles = pair.map((run, at) => `${"AB"[at]}: ${runs[run]}`);
  const groups = differences(pair, outcome);
  const group = groups.find(({ key }) => key === state.show) ?? groups.find(({ found }) => found.length) ?? groups[0];
  const topic = topics.includes(state.question) ? topics.indexOf(state.question) : group.found[0] ?? 0;
  const found = await details(topic);
  const column = (run, at) => card(titles[at],
    h("p.muted", `${outcome} `, h("b", answerScore(run, topic, outcome)), " · ",
      link(answerState(run, topic), "the answer and its judgments")),
    timelineOf(found, run));
  const names = (from) => from.map((run) => runs[run]);
  return [
    searchHeading(state, outcome,
      picker("Agent A", "a", names(agents), runs[first], { question: null }),
      picker("Agent B", "b", names(others), runs[pair[1]], { question: null })),
    h("div.halves.tops",
      agentMeasuresCard(pair, titles, outcome),
      differencesCard(pair, outcome, groups, group, topic)),
    h("section", { id: "timelines" },
      h("div.heading.view-heading",
        h("div", h("h2", { dir: "auto" }, question(topic)), goldAnswer(found?.gold)),
        controls(picker("Question", "question", topicOptions(topic), topics[topic]))),
      h("div.halves.tops", pair.map(column))),
  ];
}

if (outcomes.length && agents.length > 1) VIEWS.set("agents", { under: "search", render: agentsView });
