// The leaderboard: means with intervals, and which runs cannot be told apart.

const unjudgedCount = (counts) => counts.failed + counts.unavailable;
const itemCount = (counts) => sum(Object.values(counts));

function ranksBy(measure, order) {
  const firstAt = new Map();
  return new Map(order.map((run, at) => {
    if (measure === summary.ranked_by) return [run, summary.leaderboard[run].rank];
    const value = meanOf(run, measure).value?.toFixed(10);
    if (!firstAt.has(value)) firstAt.set(value, at + 1);
    return [run, value == null || summary.provisional ? null : firstAt.get(value)];
  }));
}

function leaderboard(state) {
  const measure = chosenMeasure(state.measure);
  const order = runsBy(measure);
  const ranks = ranksBy(measure, order);
  const scored = order.filter((run) => meanOf(run, measure).value != null);
  const apart = scored.length > 1 && scoring.apart[measure];
  const against = scored.find((run) => runs[run] === state.against) ?? scored[0];
  const tied = (run) => apart && meanOf(run, measure).value != null && apart[against][run] === "=";
  const means = order.map((run) => meanOf(run, measure));
  const scale = axis([0, ...known(means.flatMap((m) => [m.value, m.low, m.high, m.lowest, m.highest]))], 4);
  const open = means.some((mean) => mean.lowest !== mean.highest);
  const others = headlines.filter((name) => name !== measure).slice(0, 4);

  function possibleRanks(run) {
    if (meanOf(run, measure).value == null) return "";
    const [above, below] = (direction(measure) > 0 ? ["<", ">"] : [">", "<"]).map((sign) => apart[run].split(sign).length - 1);
    return above + below + 1 === scored.length ? String(above + 1) : `${above + 1}–${scored.length - below}`;
  }

  function unjudgedShare(run) {
    const counts = summary.leaderboard[run].counts[judgeOf(measure)];
    if (!counts || !unjudgedCount(counts)) return h("span.muted", "none");
    const { lowest, highest } = meanOf(run, measure);
    const possible = lowest !== highest ? `; the mean could be ${range(lowest, highest, 3)}` : "";
    const title = `${whole(unjudgedCount(counts))} of ${count(itemCount(counts), "item")}${possible}`;
    return h("span.gap", { title }, percent(unjudgedCount(counts), itemCount(counts)));
  }

  const tieMark = (run) => tied(run) && run !== against && h("span.tie", { title: `Cannot be told apart from ${runs[against]}` }, "≈");
  const columns = [
    { title: "#", kind: "number.muted.rank", cell: (run) => ranks.get(run) ?? "–" },
    { title: "Run", kind: "run", cell: (run) => [link({ view: "run", run: runs[run] }, runs[run]), tieMark(run)] },
    { title: breakable(measure), kind: "number.lead", cell: (run) => estimate(meanOf(run, measure)) },
    { title: ruler(scale), kind: "plot", cell: (run) => intervalBar(scale, meanOf(run, measure)) },
    apart && { title: "Could rank", kind: "number.muted", cell: possibleRanks },
    ...others.map((name) => ({
      title: h("a", { href: changed({ measure: name }), title: "Rank by this" }, breakable(name)),
      kind: "number",
      cell: (run) => estimate({ ...meanOf(run, name), low: null }),
    })),
    { title: "Unjudged", kind: "number", cell: unjudgedShare },
  ];
  const reasons = new Set(means.filter((mean) => mean.value == null && mean.reason).map((mean) => mean.reason));
  const rivals = order.filter((run) => tied(run) && run !== against).length;
  return card("",
    h("div.heading", h("h2", "Leaderboard"), controls(
      measurePicker(measure, "Rank by"),
      apart && picker("Compare with", "against", scored.map((run) => runs[run]), runs[against]))),
    apart && h("p.finding", tieSentence(rivals, scored.length - 1, runs[against])),
    h("div.board", table(columns, order, { rowKind: (run) => (tied(run) ? "tied" : "") })),
    note(
      `Means over topics, with Student’s 95% intervals.${direction(measure) < 0 ? " Lower is better." : ""}`,
      open && " Hatched: the means that the unjudged items leave possible.",
      [...reasons].map((reason) => ` Left out, which is not 0: ${reason}.`),
      apart && " Runs are told apart by a paired t-test over topics at 5%, with Holm’s correction over all pairs; “could rank” is the range that this leaves. Not told apart does not mean equal.",
      !apart && scored.length > 1 && !summary.provisional && " The runs are not tested against each other on this measure."));
}

function tieSentence(rivals, others, name) {
  const run = h("b", { dir: "auto" }, name);
  if (!rivals) return [run, " can be told apart from every other run."];
  const which = rivals < others ? `${whole(rivals)} of the other ${whole(others)} runs` : others > 1 ? "any other run" : "the other run";
  return ["On these topics ", run, ` cannot be told apart from ${which} (≈).`];
}

if (scoring) {
  VIEWS.set("leaderboard", {
    tab: "Leaderboard",
    render: (state) => [
      summary.provisional && h("p.warnings", h("b", "Provisional. "), "The budget ran out, so no run has a rank. Score again to finish."),
      overviewTiles(chosenMeasure(state.measure)),
      warnings(known([...notes, leftOutForSize(), ...summary.warnings])),
      leaderboard(state),
      judgeCards(),
    ],
  });
}
