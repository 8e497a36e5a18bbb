// Two agents side by side: their measures, where they differ, and how each went about one question.

/** Groups of the questions that both have a score on, each with the widest gaps first. */
function differences(pair, outcome) {
  const gap = (topic, name) => (scoreOf(pair[0], topic, name) ?? NaN) - (scoreOf(pair[1], topic, name) ?? NaN);
  const size = (topic, name) => Math.abs(gap(topic, name)) || 0;
  const shared = topicsOf(outcome).filter((topic) => !Number.isNaN(gap(topic, outcome)))
    .sort((a, b) => size(b, outcome) - size(a, outcome) || size(b, "searches") - size(a, "searches"));
  const leading = (sign) => shared.filter((topic) => Math.sign(direction(outcome) * gap(topic, outcome)) === sign);
  return [
    { key: "a", title: "A is better", found: leading(1) },
    { key: "b", title: "B is better", found: leading(-1) },
    { key: "same", title: "The same", found: leading(0) },
  ];
}

async function agentsView(state) {
  const outcome = chosenOutcome(state);
  const first = chosenAgent(state.a);
  const pair = [first, chosenAgent(state.b, agents.filter((run) => run !== first))];
  const titles = pair.map((run, at) => `${"AB"[at]}: ${runs[run]}`);
  const groups = differences(pair, outcome);
  const group = groups.find((own) => own.key === state.show) ?? groups.find((own) => own.found.length) ?? groups[0];
  const topic = topics.includes(state.question) ? topics.indexOf(state.question) : group.found[0] ?? 0;
  const pill = (own) => h("a", { id: `show-${own.key}`, href: changed({ show: own.key, question: null }), "aria-current": own === group && "true" }, own.title, " ", h("b", whole(own.found.length)));
  const shared = groups.flatMap((own) => own.found);
  const side = (run, at) => ({ title: titles[at], n: shared.length, mean: (name) => meanOver(run, shared, name), why: (name) => whyUnknown(run, name) });
  const searching = Object.values(SEARCH_GROUPS).flat();
  const results = [...new Set([outcome, ...headlines])].filter((name) => !searching.includes(name));
  const both = (name) => (own) => pair.map((run, at) => h("div", h("span.muted.small", `${"AB"[at]} `), answerScore(run, own, name)));
  const column = async (run, at) => card(titles[at],
    h("p.muted", `${outcome} `, h("b", answerScore(run, topic, outcome)), " · ", link(answerState(run, topic), "the answer and its judgments")),
    await timelineOf(run, topic));
  const gold = (await details(topic))?.gold;
  const names = (from) => from.map((run) => runs[run]);
  return [
    searchHeading(state, outcome,
      picker("Agent A", "a", names(agents), runs[first], { question: null }),
      picker("Agent B", "b", names(agents.filter((run) => run !== first)), runs[pair[1]], { question: null })),
    h("div.halves.tops",
      card("Measures", twoSides(pair.map(side), { Outcome: results, ...SEARCH_GROUPS }), note(`On the ${count(shared.length, "question")} where both have a score for ${outcome}. To test a difference, use `, h("code", "nuggetjudge compare"), ".")),
      card("Where they differ", h("div.pills", groups.map(pill)),
        group.found.length ? table([
          { title: "Question", kind: "question", cell: (own) => h("a", { href: changed({ question: topics[own] }), dir: "auto", "aria-current": own === topic && "true" }, question(own)) },
          ...[outcome, "searches"].map((name) => ({ title: breakable(name), kind: "number", cell: both(name) })),
        ], group.found, { size: 12, rowKind: (own) => (own === topic ? "current" : "") }) : h("p.empty", "There are none."),
        note(`By ${outcome}, where both have a score. The widest gaps come first, then the widest in searches. Choose a question for its two timelines.`))),
    h("section", { id: "timelines" },
      h("div.heading.bare-heading",
        h("div", h("h2", { dir: "auto" }, question(topic)), gold && h("p", { dir: "auto" }, h("b", "Gold answer: "), gold)),
        controls(picker("Question", "question", topics.map((id, at) => [id, question(at)]), topics[topic]))),
      h("div.halves.tops", await Promise.all(pair.map(column)))),
  ];
}

if (hasSearchView && agents.length > 1) {
  VIEWS.set("agents", { under: "search", render: agentsView, reveal: (state) => state.question && document.getElementById("timelines").scrollIntoView() });
}
