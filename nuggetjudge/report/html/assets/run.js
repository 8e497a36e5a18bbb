// One run: its topics, all its measures, and their breakdowns.

function breakdownCard([field, groups]) {
  const all = Object.values(groups);
  const names = headlines.filter((name) => all.some((means) => name in means));
  return card(`By ${spaced(field)}`, table([
    { title: spaced(field), cell: ([value]) => value },
    ...names.map((name) => measureColumn(name, ([, means]) => estimate(means[name], "left out", name))),
    numberColumn("Topics", ([, means]) => most(Object.values(means).map((mean) => mean.topics))),
  ], Object.entries(groups)));
}

function rankSentence({ unranked, rank }) {
  if (unranked) return `Not ranked: ${unranked}. `;
  if (runs.length === 1 || slice) return "";
  return rank ? `Rank ${rank} of ${integer(runs.length)} by ${summary.ranked_by}. ` : "No rank. ";
}

function measuresCard(run) {
  const names = Object.keys(summary.leaderboard[run].measures).filter((name) => !slice || slice.means[name]);
  const means = names.map((name) => ({ name, ...meanOf(run, name) }));
  const possible = (mean) => isUnsettled(mean) && range(mean.lowest, mean.highest, 3);
  const value = (mean) => [estimate(mean, "left out", mean.name), mean.value == null && h("span.why", mean.reason)];
  const described = ({ name }) => (
    [breakable(name), direction(name) < 0 && tag("lower is better"), h("span.why", meaningOf(name))]);
  return card("All measures", table([
    { title: "Measure", cell: described },
    numberColumn("Mean, 95% interval", value),
    means.some(isUnsettled) && numberColumn("Possible, given the unjudged", possible),
    numberColumn("Topics", (mean) => integer(mean.topics ?? 0), "muted"),
  ], means));
}

function runView(state) {
  const run = runs.indexOf(state.run);
  if (run < 0) return notFound("run");
  const standing = summary.leaderboard[run];
  const measure = topicMeasure(state.measure);
  const negated = (value) => (value == null ? null : -value);
  const weakestFirst = ordered(shownTopics(), (topic) => negated(scoreOf(run, topic, measure)), measure);
  const name = (topic) => [link(answerState(run, topic), question(topic)), skipped(run, topic) && tag("skipped")];
  const words = (topic) => !skipped(run, topic) && integer(scoring.words[run][topic]);
  return [
    diagnosisCard([run]),
    card("",
      heading(runs[run], measurePicker(measure, "Weakest by")),
      h("p.muted", rankSentence(standing), "Its weakest topics come first. ",
        link({ view: "findings", run: runs[run] }, "Findings for this run")),
      table([
        { title: "Answer to", kind: "text", cell: name },
        ...shownMeasures(state).map((shown) => measureColumn(shown, (topic) => answerScore(run, topic, shown))),
        !scoring.onlyRankings && numberColumn("Words", words, "muted"),
      ], weakestFirst, { size: 50 }),
      sum(Object.values(standing.counts).map(unjudgedCount)) > 0
        && note("* Some of the answer’s items are unjudged.")),
    measuresCard(run),
    !slice && Object.entries(standing.breakdown).map(breakdownCard),
  ];
}

if (scoring) VIEWS.set("run", { under: "leaderboard", sliced: true, render: runView });
