// The leaderboard: means with intervals, and which runs cannot be told apart.

const FEWEST_TOPICS_FOR_A_TEST = 6; // Five topics all fall one way by chance more often than 5%.
const TEST_NOTE = " Runs are told apart by the paired randomisation test, at 5% with Holm’s correction"
  + " over all pairs; “could rank” is the range that this leaves. Not told apart does not mean equal.";

const unjudgedCount = (counts) => counts.failed + counts.unavailable;
const itemCount = (counts) => sum(Object.values(counts));
const isUnsettled = (mean) => mean.lowest !== mean.highest;
const whyUnranked = (run) => summary.leaderboard[run].unranked;
const headed = (measure) => [breakable(measure), direction(measure) < 0 && "\u00a0↓"];

function ranksBy(measure, order) {
  const firstAt = new Map();
  return new Map(order.map((run, at) => {
    if (measure === summary.ranked_by && !slice) return [run, summary.leaderboard[run].rank];
    const value = meanOf(run, measure).value?.toFixed(10);
    if (!firstAt.has(value)) firstAt.set(value, at + 1);
    const unranked = value == null || summary.provisional || whyUnranked(run) || isDescriptive(measure);
    return [run, unranked ? null : firstAt.get(value)];
  }));
}

/** Every judge's first headline, and further ones while there is room. */
function otherMeasures(measure) {
  const scored = (name) => runs.some((_, run) => meanOf(run, name).value != null);
  const firsts = Object.values(summary.judges).map(({ headline }) => headline.find(scored) ?? headline[0]);
  const others = headlines.filter((name) => name !== measure && (scored(name) || firsts.includes(name)));
  let room = 4 - others.filter((name) => firsts.includes(name)).length;
  return others.filter((name) => firsts.includes(name) || room-- > 0);
}

function otherColumn(name) {
  const hint = `${meaningOf(name) ?? ""} Rank by this${direction(name) < 0 ? "; lower is better" : ""}`;
  return numberColumn(h("a", { href: changed({ measure: name }), title: hint }, headed(name)), (run) => {
    const mean = meanOf(run, name);
    const star = mean.value != null && isUnsettled(mean) && h("span.gap", "*");
    return [estimate({ ...mean, low: null }, "left out", name), star];
  });
}

function unjudgedShare(run) {
  const counts = Object.entries(summary.leaderboard[run].counts);
  const total = sum(counts.map(([, byStatus]) => itemCount(byStatus)));
  const gaps = sum(counts.map(([judge, byStatus]) => (slice
    ? sum(slice.topics.map((topic) => unjudgedIn.get(`${run} ${topic} ${judge}`) ?? 0))
    : unjudgedCount(byStatus))));
  if (!gaps) return h("span.muted", "none");
  const show = counts.some(([, byStatus]) => byStatus.failed) ? "failed" : "unavailable";
  const href = address({ view: "findings", run: runs[run], show });
  if (slice) return h("a.gap", { href }, count(gaps, "item"));
  const part = ([judge, n]) => `${judge}: ${integer(unjudgedCount(n))} of ${integer(itemCount(n))}`;
  return h("a.gap", { href, title: counts.map(part).join("; ") }, percent(gaps, total));
}

/** `signs` has a character for each run: whether this one is above it, below it, or not told apart. */
function possibleRanks(signs, measure, ranked) {
  const [behind, ahead] = (direction(measure) > 0 ? ["<", ">"] : [">", "<"])
    .map((sign) => signs.split(sign).length - 1);
  return distinct([behind + 1, ranked - ahead]).join("–");
}

function tieSentence(rivals, others, name) {
  const run = h("b", { dir: "auto" }, name);
  if (!rivals) return [run, " can be told apart from every other run."];
  const all = others > 1 ? "any other run" : "the other run";
  const which = rivals < others ? `${integer(rivals)} of the other ${integer(others)} runs` : all;
  return ["On these topics ", run, ` cannot be told apart from ${which} (≈).`];
}

function leaderboardNote(measure, others, tested, testable) {
  const means = runs.map((_, run) => meanOf(run, measure));
  const reasons = distinct(means.filter((mean) => mean.value == null && mean.reason).map((mean) => mean.reason));
  const starred = (name) => runs.some((_, run) => meanOf(run, name).value != null && isUnsettled(meanOf(run, name)));
  return note(
    topicMeasures.includes(measure)
      ? "Means over topics, with 95% intervals."
      : `${measure} is of a run as a whole, so it has no interval.`,
    [measure, ...others].some((name) => direction(name) < 0) && " ↓ Lower is better.",
    isDescriptive(measure) && " Neither end of this measure is better, so it gives no ranks.",
    means.some(isUnsettled) && " Hatched: the means that the unjudged items leave possible.",
    others.some(starred) && " * Unjudged items could move this mean.",
    reasons.map((reason) => ` Left out, which is not 0: ${reason}.`),
    tested ? TEST_NOTE : testable && " The runs are not tested against each other on this measure.");
}

function leaderboard(state) {
  const measure = chosenMeasure(state.measure);
  const order = runsBy(measure).sort((a, b) => Boolean(whyUnranked(a)) - Boolean(whyUnranked(b)));
  const ranks = ranksBy(measure, order);
  const isRanked = (run) => meanOf(run, measure).value != null && !whyUnranked(run);
  const ranked = order.filter(isRanked);
  const apart = ranked.length > 1 && (slice ?? scoring).apart[measure];
  const against = ranked.find((run) => runs[run] === state.against) ?? ranked[0];
  const tied = (run) => apart && isRanked(run) && apart[against][run] === "=";
  const scale = scaleFor(order.map((run) => meanOf(run, measure)));
  const others = otherMeasures(measure);
  const name = (run) => [
    link({ view: "run", run: runs[run] }, runs[run]),
    tied(run) && run !== against && h("span.tie", { title: `Cannot be told apart from ${runs[against]}` }, "≈"),
    whyUnranked(run) && h("span.why", `Not ranked: ${whyUnranked(run)}`),
  ];
  const couldRank = (run) => isRanked(run) && possibleRanks(apart[run], measure, ranked.length);
  const columns = [
    numberColumn("#", (run) => ranks.get(run) ?? "–", "muted.rank"),
    { title: "Run", kind: "run", cell: name },
    numberColumn(headed(measure), (run) => estimate(meanOf(run, measure), "left out", measure), "lead"),
    { title: ruler(scale), kind: "plot", cell: (run) => intervalBar(scale, meanOf(run, measure)) },
    apart && !isDescriptive(measure) && numberColumn("Could rank", couldRank, "muted"),
    ...others.map(otherColumn),
    itemCount(summary.counts) > 0 && numberColumn("Unjudged", unjudgedShare),
  ];
  const rivals = order.filter((run) => tied(run) && run !== against).length;
  const tooFew = topicsOf(measure).length < FEWEST_TOPICS_FOR_A_TEST;
  return card("",
    heading("Leaderboard",
      measurePicker(measure, "Rank by", measures),
      apart && picker("Compare with", "against", ranked.map((run) => runs[run]), runs[against])),
    meaningOf(measure) && h("p.muted.small", h("code", measure), ": ", meaningOf(measure)),
    apart && h("p.finding", tieSentence(rivals, ranked.length - 1, runs[against]),
      tooFew && " They are too few for any difference to pass the test."),
    h("div.board", table(columns, order, { rowKind: (run) => (tied(run) ? "tied" : "") })),
    leaderboardNote(measure, others, apart, ranked.length > 1 && !summary.provisional));
}

function leaderboardView(state) {
  return [
    diagnosisCard([...runs.keys()]),
    !slice && overviewTiles(chosenMeasure(state.measure)),
    warnings(known([...notes, leftOutForSize(), ...summary.warnings])),
    leaderboard(state),
    judgesCard(),
  ];
}

if (scoring) VIEWS.set("leaderboard", { tab: "Leaderboard", sliced: true, render: leaderboardView });
