// One run: its topics, all its measures, and their breakdowns.

function breakdownCard([field, groups]) {
  const names = headlines.filter((name) => Object.values(groups).some((means) => name in means));
  return card(`By ${spaced(field)}`, table([
    { title: spaced(field), cell: ([value]) => value },
    ...names.map((name) => ({ title: breakable(name), kind: "number", cell: ([, means]) => estimate(means[name], "left out", name) })),
    { title: "Topics", kind: "number", cell: ([, means]) => most(Object.values(means).map((mean) => mean.topics)) },
  ], Object.entries(groups)));
}

function runView(state) {
  const run = runs.indexOf(state.run);
  if (run < 0) return notFound("run");
  const standing = summary.leaderboard[run];
  const means = Object.entries(standing.measures);
  const open = (mean) => mean.lowest !== mean.highest;
  const rank = standing.unranked ? `Not ranked: ${standing.unranked}. ` : runs.length === 1 ? "" : standing.rank ? `Rank ${standing.rank} of ${whole(runs.length)} by ${summary.ranked_by}. ` : "No rank. ";
  const negated = (value) => (value == null ? null : -value);
  const weakestFirst = ordered(topics.keys(), (topic) => negated(scoreOf(run, topic, summary.ranked_by)), summary.ranked_by);
  return [
    card(runs[run],
      h("p.muted", rank, "Its weakest topics come first. ", link({ view: "findings", run: runs[run] }, "Findings for this run")),
      table([
        { title: "Answer to", kind: "text", cell: (topic) => [link(answerState(run, topic), question(topic)), skipped(run, topic) && tag("skipped")] },
        ...headlines.map((name) => ({ title: breakable(name), kind: "number", cell: (topic) => answerScore(run, topic, name) })),
        !scoring.onlyRankings && { title: "Words", kind: "number.muted", cell: (topic) => (skipped(run, topic) ? "" : whole(scoring.words[run][topic])) },
      ], weakestFirst, { size: 50 }),
      sum(Object.values(standing.counts).map(unjudgedCount)) > 0 && note("* Some of the answer’s items are unjudged.")),
    card("All measures", table([
      { title: "Measure", cell: ([name]) => [breakable(name), direction(name) < 0 && tag("lower is better")] },
      { title: "Mean, 95% interval", kind: "number", cell: ([name, mean]) => [estimate(mean, "left out", name), mean.value == null && h("span.why", mean.reason)] },
      means.some(([, mean]) => open(mean)) && { title: "Possible, given the unjudged", kind: "number", cell: ([, m]) => open(m) && range(m.lowest, m.highest, 3) },
      { title: "Topics", kind: "number.muted", cell: ([, mean]) => whole(mean.topics) },
    ], means)),
    Object.entries(standing.breakdown).map(breakdownCard),
  ];
}

if (scoring) VIEWS.set("run", { under: "leaderboard", render: runView });
