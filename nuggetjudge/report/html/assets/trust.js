// What stands behind the scores: how much was judged, at what cost, and how far to trust it.

const POLICIES = {
  exclude: "left out of the means",
  zero: "counted as 0 in the means",
  fail: "a mean that they affect is withheld",
};

function costTile({ calls, cached, cost }) {
  const detail = `${count(calls, "LLM call")}${cached ? `, ${whole(cached)} from the cache` : ""}`;
  return tile("Cost", calls && cost == null ? absent("unknown") : `$${(cost ?? 0).toFixed(cost && cost < 1 ? 4 : 2)}`, detail);
}

function agreementTile(name) {
  const { calibrations, rater } = summary.judges[name];
  const [study] = calibrations;
  const title = "Agreement with people";
  if (study?.kappa.value != null) return tile(title, `κ ${fixed(study.kappa.value, 2)}`, `${name} judge, on ${study.study}`);
  if (name === "retrieval") return tile(title, absent("no judge"), "the grades came with the qrels");
  if (rater === "labels") return tile(title, absent("no judge"), "the labels came with the input");
  return tile(title, absent("not on record"), calibration ? link({ view: "calibration" }, "see this folder’s calibration") : `for this ${name} judge`);
}

/** Ranked lists have no items to judge, but their holes are as much a gap. */
const hasOnlyHoles = judges.every(([name]) => name === "retrieval");

function holesTile() {
  const name = measures.find((own) => own.startsWith("Judged") && judgeOf(own) === "retrieval");
  const share = average(runs.flatMap((_, run) => topics.map((_, topic) => (skipped(run, topic) ? null : scoreOf(run, topic, name)))));
  if (share == null) return tile("Holes", absent("unknown"), "there are no grades");
  return tile("Holes", share < 1 ? percent(1 - share, 1) : "none", `results without a grade, by ${name} of each list`);
}

function overviewTiles(measure) {
  const [gaps, total] = [unjudgedCount(summary.counts), itemCount(summary.counts)];
  const unjudged = link({ view: "findings", show: summary.counts.failed ? "failed" : "unavailable" }, percent(gaps, total));
  return h("div.tiles",
    tile("Scored", count(runs.length, "run"), `on ${count(topics.length, "topic")}`),
    hasOnlyHoles ? holesTile() : gaps
      ? tile("Unjudged", unjudged, `${whole(gaps)} of ${count(total, "item")}; ${POLICIES[summary.unjudged]}`)
      : tile("Unjudged", "none", `of ${count(total, "item")}`),
    agreementTile(judgeOf(measure) ?? judges[0][0]),
    costTile(summary.usage));
}

function judgeCards() {
  const study = (found) => h("p",
    `Against people on ${found.study} (${count(found.n, "label")}): kappa `, estimate(found.kappa, "undefined"),
    found.tau_run?.value != null && [", and tau over runs ", estimate(found.tau_run)], ".");
  const described = ([name, judge]) => h("li",
    h("h3", name, tag(judge.rater), judge.baseline && tag("a baseline")),
    h("p", count(judge.topics.length, "topic"), name !== "retrieval" && `; ${statusCounts(judge.counts)}`, "."),
    judge.calibrations.map(study),
    judge.calibrate_with && h("p", "Not measured against people. To change that: ", h("code", judge.calibrate_with)),
    h("code.signature", summary.signature[name]));
  return card("Judges",
    h("ul.items", judges.map(described)),
    note("Scores compare only where their signatures are equal. Kappa is agreement on labels beyond chance, and tau is agreement on the order of runs; both are 1 at best. ", scoring.usage));
}
