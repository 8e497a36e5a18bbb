// A calibration: the reading, people's scores against the judge's, and where they differ.

function calibrationTiles(rater, measure) {
  const interval = ({ low, high }) => (low == null ? "no interval" : `95%: ${range(low, high)}`);
  const statistic = (name, found) => found?.value != null && tile(name, fixed(found.value), interval(found));
  const tiles = [
    rater.labels.n > 0 && tile("Labels compared", integer(rater.labels.n), calibration.study ?? "from the files given"),
    statistic("Agreement", rater.labels.agreement),
    statistic("Kappa", rater.labels.kappa),
    statistic("Tau over runs", rater.measures[measure]?.tau_run),
    ...Object.entries(rater.figures).map(([name, found]) => statistic(spaced(name), found)),
  ];
  return h("div.tiles", tiles.filter(Boolean).slice(0, 4));
}

function scoresCard(rater, measure) {
  const overall = rater.measures[measure];
  const groups = Object.values(overall?.groups ?? {});
  const scores = [overall, ...groups].flatMap((group) => Object.entries(group?.scores ?? {}));
  const points = Array.from(new Map(scores), ([name, [x, y]]) => ({ name, x, y }));
  return points.length > 0 && card("People’s scores against the judge’s",
    scatter(points, "people", "judge", { diagonal: true }),
    note(`Each dot is a run’s ${measure}. Above the line, the judge gives more than people do.`));
}

function confusionCard({ labels }) {
  if (!labels.n) return null;
  const rows = Object.entries(labels.confusion);
  const names = [...new Set(rows.flatMap(([, counts]) => Object.keys(counts)))];
  const row = ([human, counts]) => {
    const total = sum(Object.values(counts));
    const cell = (name) => {
      const number = counts[name] ?? 0;
      const heat = total ? number / total : 0;
      const kinds = `${heat > 0.62 ? "hot" : ""}.${name === human ? "agreed" : ""}`;
      return h("td",
        h(`span.cell.${kinds}`, { "--heat": heat }, h("b", integer(number)), total > 0 && percent(number, total)));
    };
    return h("tr", h("th", { scope: "row" }, human), names.map(cell));
  };
  return card("Labels",
    h("div.scroll", h("table.heat.confusion",
      h("thead",
        h("tr", h("td"), h("th", { colspan: names.length }, "The judge said")),
        h("tr", h("th", "People said"), names.map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", rows.map(row)))),
    note("Shares are of each row. The outlined cells are agreements."));
}

function disagreementsCard({ disagreements }) {
  const item = (found) => {
    const [run, topic] = [runs.indexOf(found.run), topics.indexOf(found.topic)];
    const where = known([found.run, found.topic, found.item]).join(" · ");
    return h("li.disagreement",
      h("p.source",
        h("span.badge.neutral", "people: ", h("b", found.human)),
        h("span.badge.neutral", "judge: ", h("b", found.judged)),
        h("span.muted.small", run >= 0 && topic >= 0 ? link(answerState(run, topic), where) : where)),
      found.claim && h("p", { dir: "auto" }, h("b", found.claim)),
      found.reason && h("p.grounds", { dir: "auto" }, `The judge’s reason: ${found.reason}`),
      quoted(found.text ?? "", found.evidence));
  };
  return disagreements.length > 0 && card("Disagreements to read",
    h("p.muted", "The widest and most confident ones, with topics taking turns. The judge’s evidence is marked.",
      disagreements.some((found) => !found.text) && " Where a text is missing, the files of labels did not hold it."),
    list(disagreements, item, 10));
}

function calibrationView(state) {
  const raters = [calibration, ...calibration.others];
  const rater = raters.find((other) => other.rater === state.rater) ?? calibration;
  const names = Object.keys(rater.measures);
  const measure = [state.measure, calibration.headline, ...names].find((name) => names.includes(name));
  const { calls, cost } = calibration.usage;
  const counts = statusCounts(rater.counts);
  const charts = [scoresCard(rater, measure), confusionCard(rater)].filter(Boolean);
  return [
    heading([`${rater.rater} against people`, calibration.study && ` on ${calibration.study}`],
      raters.length > 1 && picker("Rater", "rater", raters.map((other) => other.rater), rater.rater),
      names.length > 1 && picker("Measure", "measure", names, measure)),
    scoring && note("This is the folder’s calibration.json. Scoring again does not renew it."),
    calibrationTiles(rater, measure),
    warnings([...(scoring ? [] : notes), ...calibration.warnings]),
    rater.reading.length > 0 && card("Reading", h("ul.prose", rater.reading.map((line) => h("li", line)))),
    charts.length > 0 && h("div.halves", charts),
    agreementCards(raters, rater, measure),
    disagreementsCard(rater),
    card("Method",
      h("p", `Intervals are 95%, from ${count(calibration.resamples, "resample")} of the topics `,
        `with seed ${calibration.seed}.`),
      counts && h("p", `Judgments: ${counts}.`),
      calls > 0 && h("p", `${count(calls, "LLM call")}; cost ${cost == null ? "unknown" : `$${cost.toFixed(4)}`}.`),
      rater.signature && h("code.signature", rater.signature)),
  ];
}

if (calibration) VIEWS.set("calibration", { tab: "Calibration", render: calibrationView });
