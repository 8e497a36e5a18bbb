// Coverage against support, and against length.

const MOST_POINTS = 3000;

function tradeoffs(state) {
  const measure = topicMeasure(state.measure);
  const rivals = topicMeasures.filter((name) => name !== measure);
  const elsewhere = headlines.filter((name) => judgeOf(name) !== judgeOf(measure));
  const other = [state.against, "support_precision", ...elsewhere, ...headlines].find((name) => rivals.includes(name));
  const unit = ["runs", "answers"].includes(state.unit) ? state.unit : runs.length < 3 ? "answers" : "runs";
  const own = topicsOf(measure);

  function chart(title, name, ofRun, ofAnswer) {
    const all = unit === "runs"
      ? runs.map((id, run) => ({ name: id, x: ofRun(run), y: meanOf(run, measure).value, state: { view: "run", run: id } }))
      : runs.flatMap((id, run) => own.filter((topic) => !skipped(run, topic)).map((topic) => (
        { name: `${id}, ${topics[topic]}`, x: ofAnswer(run, topic), y: scoreOf(run, topic, measure), state: answerState(run, topic) })));
    const points = all.filter((point) => point.x != null && point.y != null);
    const shown = points.length > MOST_POINTS
      ? Array.from({ length: MOST_POINTS }, (_, at) => points[Math.floor((at * points.length) / MOST_POINTS)])
      : points;
    return h("div", h("h3", title),
      points.length ? scatter(shown, name, measure) : h("p.muted", "Nothing has both values."),
      points.length < all.length && note(`Not drawn, for lack of a value: ${whole(all.length - points.length)} of ${whole(all.length)}.`),
      shown.length < points.length && note(`An even sample of ${whole(shown.length)} out of ${whole(points.length)}.`));
  }

  return card("",
    h("div.heading", h("h2", "Trade-offs"), controls(
      measurePicker(measure),
      other && picker("Against", "against", rivals, other),
      picker("A dot for each", "unit", [["runs", "run"], ["answers", "answer"]], unit))),
    h("div.halves",
      other && chart(`Against ${other}`, other, (run) => meanOf(run, other).value, (run, topic) => scoreOf(run, topic, other)),
      !scoring.onlyRankings && chart("Against length", "words in an answer", (run) => average(own.map((topic) => scoring.words[run][topic])), (run, topic) => scoring.words[run][topic])),
    [measure, other].some((name) => direction(name) < 0) && note(`Lower is better for ${[measure, other].filter((name) => direction(name) < 0).join(" and ")}.`),
    !scoring.onlyRankings && note(judgeOf(measure) === "nuggets" && "A longer answer has room for more, so coverage tends to rise with length. ",
      "Words are counted between spaces.",
      !summary.judges.support && " Support was not scored here."));
}

if (scoring) VIEWS.set("tradeoffs", { tab: "Trade-offs", render: tradeoffs });
