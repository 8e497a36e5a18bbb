// One answer, with all that was judged of it.

function answerFigures(run, topic, state) {
  const shown = shownMeasures(state).filter((name) => summary.judges[judgeOf(name)].topics.includes(topics[topic]));
  const partial = shown.some((name) => unjudgedOf(run, topic, name) && scoreOf(run, topic, name) != null);
  return [
    h("dl.figures",
      shown.map((name) => figure(h("span", { title: meaningOf(name) }, name), answerScore(run, topic, name))),
      !skipped(run, topic) && !scoring.onlyRankings && figure("words", integer(scoring.words[run][topic]))),
    partial && note(`* Some items are unjudged: ${POLICIES[summary.unjudged]}.`),
  ];
}

const chosenQuote = (answer, state) => answer.judgments.find((j) => markKey(j) === state.mark)?.evidence;

function answerBody(answer, topic, state, prefix) {
  if (answer.ranking) return rankedResults(answer, topic.relevant, state);
  return answerText(answer, chosenQuote(answer, state), state, prefix);
}

async function answerView(state) {
  const [run, topic] = [runs.indexOf(state.run), topics.indexOf(state.topic)];
  if (run < 0 || topic < 0) return notFound("answer");
  const found = await details(topic);
  const answer = found?.answers[run];
  const afresh = { open: null, mark: null };
  const rivals = link({ view: "topic", topic: topics[topic], a: runs[run] }, "side by side with another run");
  const head = card("",
    h("div.heading",
      h("div",
        h("h2", { dir: "auto" }, found?.question || question(topic)),
        h("p.muted", "Answer by ", link({ view: "run", run: runs[run] }, runs[run]),
          runs.length > 1 && [" · ", rivals],
          Object.entries(answer?.columns ?? {}).map(([name, value]) => tag(`${name}: ${value}`)))),
      controls(
        picker("Run", "run", runs, runs[run], afresh),
        picker("Topic", "topic", topicOptions(topic), topics[topic], afresh))),
    answerFigures(run, topic, state));
  if (!found) return [head, h("p.warnings", leftOutForSize())];
  const cards = sections({ answer, topic: found, state, prefix: "" }, chosenQuote(answer, state));
  const title = answer.ranking ? "Top results" : answer.turns ? "Conversation" : "Answer";
  return [
    head,
    h(`div.${cards.length ? "two-columns" : "one-column"}`,
      h("div.reading", card(title, answerBody(answer, found, state, ""))),
      h("div", cards)),
    scoring.logged.includes(run) && !answer.skipped && card("The search", timelineOf(found, run)),
  ];
}

if (scoring) VIEWS.set("answer", { under: "topics", render: answerView });
