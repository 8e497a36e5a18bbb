// One answer, with all that was judged of it.

async function answerView(state) {
  const [run, topic] = [runs.indexOf(state.run), topics.indexOf(state.topic)];
  if (run < 0 || topic < 0) return notFound("answer");
  const found = await details(topic);
  const afresh = { open: null, mark: null };
  const shown = headlines.filter((name) => summary.judges[judgeOf(name)].topics.includes(topics[topic]));
  const head = card("",
    h("div.heading",
      h("div", h("h2", { dir: "auto" }, question(topic)),
        h("p.muted", "Answer by ", link({ view: "run", run: runs[run] }, runs[run]), " · ", link({ view: "topic", topic: topics[topic] }, "all answers to this topic"))),
      controls(
        picker("Run", "run", runs, runs[run], afresh),
        picker("Topic", "topic", topics.map((id, at) => [id, question(at)]), topics[topic], afresh))),
    h("dl.figures",
      shown.map((name) => h("div", h("dt", name), h("dd", answerScore(run, topic, name)))),
      !skipped(run, topic) && !scoring.onlyRankings && h("div", h("dt", "words"), h("dd", whole(scoring.words[run][topic])))),
    shown.some((name) => unjudgedOf(run, topic, name) && scoreOf(run, topic, name) != null) && note(`* Some items are unjudged: ${POLICIES[summary.unjudged]}.`));
  if (!found) return [head, h("p.warnings", leftOutForSize())];
  const answer = found.answers[run];
  const quote = answer.judgments.find((judgment) => markKey(judgment) === state.mark)?.evidence;
  const beside = sections({ answer, topic: found, state });
  const reading = answer.ranking ? card("Top results", rankedResults(answer, found.relevant)) : card("Answer", answerText(answer, quote, state));
  const search = scoring.logged.includes(run) && !answer.skipped && card("The search", await timelineOf(run, topic));
  return [head, h(`div.${beside.length ? "beside" : "alone"}`, h("div.reading", reading), h("div", beside)), search];
}

/** Brings what the address points at into sight. */
function revealInAnswer(state) {
  const target = state.mark
    ? document.querySelector(".line mark, .written mark") ?? document.querySelector(".chosen")
    : state.open && document.getElementById(state.open);
  target?.scrollIntoView?.({ block: "nearest" });
}

if (scoring) VIEWS.set("answer", { under: "topics", render: answerView, reveal: revealInAnswer });
