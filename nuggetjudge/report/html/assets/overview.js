// What stands around the scores: the diagnosis, how much was judged, at what cost, and how far to trust it.

const MOST_RUNS_DIAGNOSED = 3;
const POLICIES = {
  exclude: "left out of the means",
  zero: "counted as 0 in the means",
  fail: "a mean that they affect is withheld",
};

/** What the judges conclude of these runs, in words. It is of all topics, and so not shown for a slice. */
function diagnosisCard(shown) {
  const diagnosed = slice ? [] : shown.filter((run) => summary.leaderboard[run].findings.length > 0);
  const item = (run) => h("li",
    shown.length > 1 && h("b", link({ view: "run", run: runs[run] }, runs[run])),
    h("div", summary.leaderboard[run].findings.map((line) => h("p", line))));
  const evidence = link({ view: "findings", run: shown.length === 1 ? runs[shown[0]] : null }, "See the evidence");
  return diagnosed.length > 0 && h("section.card.diagnosis",
    h("div.heading", h("h2", "Diagnosis"), evidence), list(diagnosed, item, MOST_RUNS_DIAGNOSED));
}

function costTile({ calls, cached, cost }) {
  const detail = `${count(calls, "LLM call")}${cached ? `, ${integer(cached)} from the cache` : ""}`;
  const dollars = `$${(cost ?? 0).toFixed(cost && cost < 1 ? 4 : 2)}`;
  return tile("Cost", calls && cost == null ? absent("unknown") : dollars, detail);
}

function agreementTile(judge) {
  const { rater, counts, calibrations } = summary.judges[judge];
  const studies = calibrations.filter((study) => study.kappa.value != null);
  const title = "Agreement with people";
  if (studies.length) {
    const kappas = studies.map((study) => study.kappa.value);
    const ends = distinct([least(kappas), most(kappas)].map((kappa) => fixed(kappa, 2)));
    const where = studies.length > 1 ? `${studies.length} studies` : studies[0].study;
    return tile(title, `κ ${ends.join(" to ")}`, `${judge} judge, on ${where}`);
  }
  const preferred = calibrations.find((study) => study.pearson);
  if (preferred) return tile(title, `r ${fixed(preferred.pearson.value, 2)}`, `${judge} judge, on ${preferred.study}`);
  if (!itemCount(counts)) return tile(title, absent("no judge"), "these scores need no judgment");
  if (rater === "labels") return tile(title, absent("no judge"), "the labels came with the input");
  const detail = calibration
    ? link({ view: "calibration" }, "see this folder’s calibration")
    : `for this ${judge} judge`;
  return tile(title, absent("not on record"), detail);
}

/** Ranked lists have no items to judge, but their holes are as much a gap. */
function unjudgedTile() {
  const [gaps, total] = [unjudgedCount(summary.counts), itemCount(summary.counts)];
  const { holes, results } = scoring.ranked;
  if (!total && results) {
    return tile("Holes", holes ? percent(holes, results) : "none", `of ${count(results, "top result")} have no grade`);
  }
  if (!gaps) return tile("Unjudged", "none", `of ${count(total, "item")}`);
  const show = summary.counts.failed ? "failed" : "unavailable";
  const share = link({ view: "findings", show }, percent(gaps, total));
  return tile("Unjudged", share, `${integer(gaps)} of ${count(total, "item")}; ${POLICIES[summary.unjudged]}`);
}

function overviewTiles(measure) {
  return h("div.tiles",
    tile("Scored", count(runs.length, "run"), `on ${count(topics.length, "topic")}`),
    unjudgedTile(),
    agreementTile(judgeOf(measure) ?? judges[0]),
    costTile(summary.usage));
}

function judgesCard() {
  const study = (found) => h("p",
    `Against people on ${found.study} (${count(found.n, "label")}): `,
    found.pearson ? ["Pearson ", estimate(found.pearson)] : ["kappa ", estimate(found.kappa, "undefined")],
    found.tau_run?.value != null && [", and tau over runs ", estimate(found.tau_run)], ".");
  const described = ([name, judge]) => h("li",
    h("h3", name, tag(judge.rater), judge.baseline && tag("a baseline")),
    h("p", count(judge.topics.length, "topic"), itemCount(judge.counts) > 0 && `; ${statusCounts(judge.counts)}`, "."),
    judge.calibrations.map(study),
    judge.calibrate_with && h("p", "Not measured against people. To change that: ", h("code", judge.calibrate_with)),
    h("code.signature", summary.signature[name]));
  return card("Judges",
    h("ul.items", Object.entries(summary.judges).map(described)),
    note("Scores compare only where their signatures are equal. Kappa is agreement on labels beyond chance, ",
      "and tau is agreement on the order of runs; both are 1 at best. ", scoring.usage));
}
