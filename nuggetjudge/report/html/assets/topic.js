// One topic: every run's score, and what two runs each got, side by side.

const SHARE_NAMES = { good: "in full", part: "in part", bad: "missed", unknown: "unjudged" };

/** How many of all runs got an item. */
function shares(judgments) {
  const byTone = grouped(judgments, (judgment) => toneOf(judgment).replace("contradicted", "bad"));
  const tones = Object.keys(SHARE_NAMES).filter((tone) => byTone.has(tone));
  return [
    h("div.shares", tones.map((tone) => h(`i.${tone}`, { "--share": byTone.get(tone).length }))),
    h("p.grounds", tones.map((tone) => `${integer(byTone.get(tone).length)} ${SHARE_NAMES[tone]}`).join(", ")),
  ];
}

/** Each run may have a reference of its own, and a set answer its own extras, so items match by their text too. */
function itemsCard(judge, answers, pair, state) {
  const judgments = answers.flatMap((answer) => judgedBy(answer, judge)).filter(({ claim }) => claim);
  const everyItem = [...grouped(judgments, ({ item, claim }) => `${item} ${claim}`).values()];
  const items = everyItem.filter((same) => same.some(({ run }) => pair.includes(run)));
  if (!items.length) return null;
  const found = (same) => same.filter((judgment) => toneOf(judgment) === "good").length;
  items.sort((a, b) => b[0].vital - a[0].vital || found(b) - found(a));
  const verdictOf = (run) => (same) => {
    const judgment = same.find((candidate) => candidate.run === run);
    if (!judgment) return answers[run].skipped ? absent("skipped") : "–";
    const href = address(answerState(run, judgment.topic, { mark: markKey(judgment) }));
    const quote = judgment.evidence && h("a.quote", { href, dir: "auto" }, judgment.evidence);
    return [verdict(judgment), quote, retrievalOutcome(judgment)];
  };
  const claim = ([first]) => [h("span", { dir: "auto" }, first.claim), itemTags(first)];
  const columns = [
    { title: displayOf(judge).item_name, cell: claim },
    ...pair.map((run) => ({ title: runs[run], kind: "got", cell: verdictOf(run) })),
    runs.length > pair.length && { title: "All runs", kind: "plot", cell: shares },
  ];
  return card(titleOf(judge),
    h("div.paired", table(columns, items, { rowKind: ([first]) => (markKey(first) === state.mark ? "chosen" : "") })),
    items.some(([first]) => first.weight < 0) && note("A run meets a criterion that marks a fault by avoiding it."));
}

function sideBySideCards(topic, found, order, state) {
  const first = order.find((run) => runs[run] === state.a) ?? order[0];
  const others = order.filter((run) => run !== first);
  const pair = known([first, others.find((run) => runs[run] === state.b) ?? others[0]]);
  const shared = judges.filter((judge) => displayOf(judge).drawn_from && !displayOf(judge).explains);
  const column = (run, at) => {
    const [answer, prefix] = [found.answers[run], "ab"[at]];
    return h("div",
      card(link(answerState(run, topic), runs[run]),
        answerFigures(run, topic, state), h("hr"), answerBody(answer, found, state, prefix)),
      sections({ answer, topic: found, state, prefix }, chosenQuote(answer, state), shared));
  };
  const names = (from) => from.map((run) => runs[run]);
  return [
    pair.length > 1 && h("div.heading.view-heading", { id: "pair" }, h("h2", "Side by side"), controls(
      picker("Run", "a", names(order), runs[first], { b: runs[pair[1]], open: null }),
      picker("Against", "b", names(others), runs[pair[1]], { a: runs[first], open: null }))),
    shared.map((judge) => itemsCard(judge, found.answers, pair, state)),
    h("div.halves.tops.pair", pair.map(column)),
  ];
}

async function topicView(state) {
  const topic = topics.indexOf(state.topic);
  if (topic < 0) return notFound("topic");
  const measure = topicMeasure(state.measure);
  const found = await details(topic);
  const order = ordered(runs.keys(), (run) => scoreOf(run, topic, measure), measure);
  const name = (run) => [link(answerState(run, topic), runs[run]), skipped(run, topic) && tag("skipped")];
  return [
    card(found?.question || question(topic),
      question(topic) !== topics[topic] && h("p.muted", `Topic ${topics[topic]}`),
      goldAnswer(found?.gold),
      table([
        { title: "Answer by", kind: "run", cell: name },
        ...shownMeasures(state).map((shown) => measureColumn(shown, (run) => answerScore(run, topic, shown))),
      ], order, { size: 15 })),
    found ? sideBySideCards(topic, found, order, state) : h("p.warnings", leftOutForSize()),
  ];
}

if (scoring) VIEWS.set("topic", { under: "topics", render: topicView });
