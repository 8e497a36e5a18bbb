// One measure against another, and against length.

const MOST_POINTS = 3000;

function tradeoffChart(title, name, measure, all) {
  const points = all.filter((point) => point.x != null && point.y != null);
  const shown = points.length > MOST_POINTS
    ? Array.from({ length: MOST_POINTS }, (_, at) => points[Math.floor((at * points.length) / MOST_POINTS)])
    : points;
  const lacking = all.length - points.length;
  return h("div", h("h3", title),
    points.length ? scatter(shown, name, measure) : h("p.muted", "Nothing has both values."),
    lacking > 0 && note(`Not drawn, for lack of a value: ${integer(lacking)} of ${integer(all.length)}.`),
    shown.length < points.length
      && note(`An even sample of ${integer(shown.length)} out of ${integer(points.length)}.`));
}

function tradeoffs(state) {
  const measure = topicMeasure(state.measure);
  const rivals = topicMeasures.filter((name) => name !== measure);
  const ofOtherJudges = headlines.filter((name) => judgeOf(name) !== judgeOf(measure));
  const other = [state.against, ...ofOtherJudges, ...headlines].find((name) => rivals.includes(name));
  const unit = ["runs", "answers"].includes(state.unit) ? state.unit : runs.length < 3 ? "answers" : "runs";
  const scored = topicsOf(measure);

  function points(ofRun, ofAnswer) {
    const runPoint = (name, run) => (
      { name, x: ofRun(run), y: meanOf(run, measure).value, state: { view: "run", run: name } });
    const answerPoints = (name, run) => scored.filter((topic) => !skipped(run, topic)).map((topic) => ({
      name: `${name}, ${topics[topic]}`,
      x: ofAnswer(run, topic),
      y: scoreOf(run, topic, measure),
      state: answerState(run, topic),
    }));
    return unit === "runs" ? runs.map(runPoint) : runs.flatMap(answerPoints);
  }

  const words = (run, topic) => scoring.words[run][topic];
  const lower = [measure, other].filter((name) => direction(name) < 0);
  return card("",
    heading("Trade-offs",
      measurePicker(measure),
      other && picker("Against", "against", rivals, other),
      picker("A dot for each", "unit", [["runs", "run"], ["answers", "answer"]], unit)),
    h("div.halves",
      other && tradeoffChart(`Against ${other}`, other, measure,
        points((run) => meanOf(run, other).value, (run, topic) => scoreOf(run, topic, other))),
      !scoring.onlyRankings && tradeoffChart("Against length", "words in an answer", measure,
        points((run) => average(scored.map((topic) => words(run, topic))), words))),
    lower.length > 0 && note(`Lower is better for ${lower.join(" and ")}.`),
    !scoring.onlyRankings && note(
      displayOf(judgeOf(measure))?.drawn_from
        && "A longer answer has room for more, so coverage tends to rise with length. ",
      "Words are counted between spaces."));
}

if (scoring) VIEWS.set("tradeoffs", { tab: "Trade-offs", sliced: true, render: tradeoffs });
