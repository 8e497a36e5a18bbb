// One topic: how many runs found each nugget, and every run's answer.

const SHARED_ITEMS = { nuggets: "Nuggets", criteria: "Criteria" };

function sharesCard(answers, judge, title) {
  const items = [...grouped(answers.flatMap((answer) => judgedBy(answer, judge)), (j) => j.item).values()];
  if (!items.length) return null;
  const having = (own, tone) => own.filter((judgment) => toneOf(judgment) === tone).length;
  const tones = ["good", "part", "bad", "unknown"];
  const names = { good: "In full", part: "In part", bad: "Missed", unknown: "Unjudged" };
  items.sort((a, b) => b[0].vital - a[0].vital || having(b, "good") - having(a, "good"));
  return card(`${title}, by the number of runs`, table([
    { title, kind: "text", cell: ([first]) => [h("span", { dir: "auto" }, first.claim), itemTags(first)] },
    { title: "", kind: "plot", cell: (own) => h("div.shares", tones.map((tone) => h(`i.${tone}`, { "--share": having(own, tone) }))) },
    ...tones.map((tone) => items.some((own) => having(own, tone)) && {
      title: [glyph(tone), " ", names[tone]], kind: "number", cell: (own) => whole(having(own, tone)),
    }),
  ], items), items.some(([first]) => first.weight < 0) && note("A run meets a criterion that marks a fault by avoiding the fault."));
}

async function topicView(state) {
  const topic = topics.indexOf(state.topic);
  if (topic < 0) return notFound("topic");
  const measure = topicMeasure(state.measure);
  const found = await details(topic);
  return [
    card(question(topic),
      h("p.muted", `Topic ${topics[topic]}`),
      found?.gold && h("p", { dir: "auto" }, h("b", "Gold answer: "), found.gold),
      table([
        { title: "Answer by", kind: "run", cell: (run) => [link(answerState(run, topic), runs[run]), skipped(run, topic) && tag("skipped")] },
        ...[...new Set([measure, ...headlines])].map((name) => ({ title: breakable(name), kind: "number", cell: (run) => answerScore(run, topic, name) })),
      ], ordered(runs.keys(), (run) => scoreOf(run, topic, measure), measure), { size: 15 })),
    found
      ? Object.entries(SHARED_ITEMS).map(([judge, title]) => sharesCard(found.answers, judge, title))
      : h("p.warnings", leftOutForSize()),
  ];
}

if (scoring) VIEWS.set("topic", { under: "topics", render: topicView });
