// The leaderboard: means with intervals, and which runs cannot be told apart.

const FEWEST_TOPICS_FOR_A_TEST = 6; // Five topics all fall one way by chance more often than 5%.

const unjudgedCount = (counts) => counts.failed + counts.unavailable;
const itemCount = (counts) => sum(Object.values(counts));

const barred = (run) => summary.leaderboard[run].unranked;

function ranksBy(measure, order) {
  const firstAt = new Map();
  return new Map(order.map((run, at) => {
    if (measure === summary.ranked_by) return [run, summary.leaderboard[run].rank];
    const value = meanOf(run, measure).value?.toFixed(10);
    if (!firstAt.has(value)) firstAt.set(value, at + 1);
    return [run, value == null || summary.provisional || barred(run) || describes(measure) ? null : firstAt.get(value)];
  }));
}

/** Every judge's first headline, and further ones while there is room. */
function otherColumns(measure) {
  const scored = (name) => runs.some((_, run) => meanOf(run, name).value != null);
  const firsts = judges.map(([, judge]) => judge.headline.find(scored) ?? judge.headline[0]);
  const others = headlines.filter((name) => name !== measure && (scored(name) || firsts.includes(name)));
  let room = 4 - others.filter((name) => firsts.includes(name)).length;
  return others.filter((name) => firsts.includes(name) || room-- > 0);
}

function leaderboard(state) {
  const measure = chosenMeasure(state.measure);
  const order = runsBy(measure).sort((a, b) => Boolean(barred(a)) - Boolean(barred(b)));
  const ranks = ranksBy(measure, order);
  const scored = order.filter((run) => meanOf(run, measure).value != null && !barred(run));
  const apart = scored.length > 1 && scoring.apart[measure];
  const against = scored.find((run) => runs[run] === state.against) ?? scored[0];
  const tied = (run) => apart && !barred(run) && meanOf(run, measure).value != null && apart[against][run] === "=";
  const means = order.map((run) => meanOf(run, measure));
  const scale = axis([0, ...known(means.flatMap((m) => [m.value, m.low, m.high, m.lowest, m.highest]))], 4);
  const open = means.some((mean) => mean.lowest !== mean.highest);
  const others = otherColumns(measure);
  const unsettled = (run, name) => meanOf(run, name).value != null && meanOf(run, name).lowest !== meanOf(run, name).highest;

  function possibleRanks(run) {
    if (meanOf(run, measure).value == null || barred(run)) return "";
    const [above, below] = (direction(measure) > 0 ? ["<", ">"] : [">", "<"]).map((sign) => apart[run].split(sign).length - 1);
    return above + below + 1 === scored.length ? String(above + 1) : `${above + 1}–${scored.length - below}`;
  }

  function unjudgedShare(run) {
    const counts = Object.entries(summary.leaderboard[run].counts);
    const [gaps, total] = [unjudgedCount, itemCount].map((of) => sum(counts.map(([, own]) => of(own))));
    if (!gaps) return h("span.muted", "none");
    const title = counts.map(([name, own]) => `${name}: ${whole(unjudgedCount(own))} of ${whole(itemCount(own))}`).join("; ");
    const show = counts.some(([, own]) => own.failed) ? "failed" : "unavailable";
    return h("a.gap", { title, href: address({ view: "findings", run: runs[run], show }) }, percent(gaps, total));
  }

  const tieMark = (run) => tied(run) && run !== against && h("span.tie", { title: `Cannot be told apart from ${runs[against]}` }, "≈");
  const columns = [
    { title: "#", kind: "number.muted.rank", cell: (run) => ranks.get(run) ?? "–" },
    { title: "Run", kind: "run", cell: (run) => [link({ view: "run", run: runs[run] }, runs[run]), tieMark(run), barred(run) && h("span.why", `Not ranked: ${barred(run)}`)] },
    { title: [breakable(measure), direction(measure) < 0 && "\u00a0↓"], kind: "number.lead", cell: (run) => estimate(meanOf(run, measure), "left out", measure) },
    { title: ruler(scale), kind: "plot", cell: (run) => intervalBar(scale, meanOf(run, measure)) },
    apart && !describes(measure) && { title: "Could rank", kind: "number.muted", cell: possibleRanks },
    ...others.map((name) => ({
      title: h("a", { href: changed({ measure: name }), title: `Rank by this${direction(name) < 0 ? "; lower is better" : ""}` }, breakable(name), direction(name) < 0 && "\u00a0↓"),
      kind: "number",
      cell: (run) => [estimate({ ...meanOf(run, name), low: null }, "left out", name), unsettled(run, name) && h("span.gap", "*")],
    })),
    !hasOnlyHoles && { title: "Unjudged", kind: "number", cell: unjudgedShare },
  ];
  const reasons = new Set(means.filter((mean) => mean.value == null && mean.reason).map((mean) => mean.reason));
  const rivals = order.filter((run) => tied(run) && run !== against).length;
  return card("",
    h("div.heading", h("h2", "Leaderboard"), controls(
      measurePicker(measure, "Rank by", measures),
      apart && picker("Compare with", "against", scored.map((run) => runs[run]), runs[against]))),
    apart && h("p.finding", tieSentence(rivals, scored.length - 1, runs[against]),
      topicsOf(measure).length < FEWEST_TOPICS_FOR_A_TEST && " They are too few for any difference to pass the test."),
    h("div.board", table(columns, order, { rowKind: (run) => (tied(run) ? "tied" : "") })),
    note(
      topicMeasures.includes(measure) ? "Means over topics, with Student’s 95% intervals." : `${measure} is of a whole run, so it has no interval.`,
      [measure, ...others].some((name) => direction(name) < 0) && " ↓ Lower is better.",
      describes(measure) && " Neither end of this measure is better, so it gives no ranks.",
      open && " Hatched: the means that the unjudged items leave possible.",
      order.some((run) => others.some((name) => unsettled(run, name))) && " * Unjudged items could move this mean.",
      [...reasons].map((reason) => ` Left out, which is not 0: ${reason}.`),
      apart && " Runs are told apart by a paired t-test over topics at 5%, with Holm’s correction over all pairs, and more strictly where differences are few or repeat; “could rank” is the range that this leaves. Not told apart does not mean equal.",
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
      overviewTiles(chosenMeasure(state.measure)),
      warnings(known([...notes, leftOutForSize(), timelinesLeftOut(), ...summary.warnings])),
      leaderboard(state),
      judgeCards(),
    ],
  });
}
