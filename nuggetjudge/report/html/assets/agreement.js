// A calibration's tables: raters and baselines side by side, bias, probes and published figures.

const LABEL_STATISTICS = { agreement: "Agreement", kappa: "Kappa", kappa_weighted: "Kappa, weighted", alpha: "Krippendorff’s alpha" };
const RANK_STATISTICS = {
  tau_run: "Tau over runs",
  tau_topic: "Tau per topic",
  tau_pooled: "Tau pooled",
  spearman: "Spearman",
  tau_top: "Tau, top-weighted",
  significance_agreement: "Same significance",
  resolution: "Smallest difference to trust",
};
const BIASES = {
  leniency: "Credit above people’s",
  partial_overuse: "Share of partial above people’s",
  length: "Gain on people for twice the length",
  self_agreement: "Agreement with itself",
};

/** A row is [title, rater => statistic]. Raters with nothing to show get no column. */
function sideBySide(title, raters, rows) {
  const filled = rows.filter(([, of]) => raters.some((rater) => of(rater)));
  const shown = raters.filter((rater, at) => filled.some(([, of]) => (at ? of(rater)?.value != null : of(rater))));
  if (!shown.length) return null;
  const reasons = grouped(filled.filter(([, of]) => of(shown[0])?.reason), ([, of]) => of(shown[0]).reason);
  return h("div.block", table([
    { title, kind: "name", cell: ([name]) => name },
    ...shown.map((rater) => ({ title: rater.rater, kind: "number", cell: ([, of]) => estimate(of(rater), of(rater) ? "undefined" : "–") })),
  ], filled), Array.from(reasons, ([why, own]) => note(`No value or no interval, because ${why}: ${own.map(([name]) => name).join("; ")}.`)));
}

function statisticsCard(raters, rater, measure) {
  const figures = (own) => JSON.stringify([own.labels, own.measures, own.figures]);
  // The lexical engine is its own baseline, and need not stand twice.
  const baselines = Object.values(calibration.baselines).filter((b) => !raters.some((r) => figures(r) === figures(b)));
  const all = [...raters, ...baselines];
  const ranks = rater.measures[measure];
  // For the length baseline, the smallest difference would be in words.
  const rank = (own, key) => (key === "resolution" && own === calibration.baselines.length ? null : own.measures[measure]?.[key]);
  return card("Statistics",
    rater.labels.n > 0 && sideBySide("Labels", all, [
      ...Object.entries(LABEL_STATISTICS).map(([key, title]) => [title, (own) => own.labels.n > 0 && own.labels[key]]),
      ...Object.keys(rater.by_judge).map((name) => [`Kappa, ${name} alone`, (own) => own.by_judge[name]?.kappa]),
    ]),
    sideBySide("Figures", all, Object.keys(rater.figures).map((name) => [spaced(name), (own) => own.figures[name]])),
    ranks && sideBySide(`${measure}, ${count(ranks.runs, "run")}`, all, [
      ...Object.entries(RANK_STATISTICS).map(([key, title]) => [title, (own) => rank(own, key)]),
      ...Object.keys(ranks.groups).map((name) => [`Tau, ${name}`, (own) => own.measures[measure]?.groups[name]?.tau_run]),
    ]),
    ranks?.human_self.value != null && note("People against themselves on resampled topics: tau ", estimate(ranks.human_self), "."),
    rater.differences.map(({ against, statistics }) => sideBySide("Paired difference", [{ rater: `${rater.rater} minus ${against}` }],
      Object.entries(statistics).map(([key, found]) => [LABEL_STATISTICS[key] ?? RANK_STATISTICS[key] ?? spaced(key), () => found]))));
}

function agreementCards(raters, rater, measure) {
  const [biases, probes] = [Object.keys(rater.bias), Object.entries(rater.probes)];
  const leanings = [
    biases.length > 0 && card("Bias",
      sideBySide("Leaning", raters, biases.map((key) => [BIASES[key] ?? spaced(key), (own) => own.bias[key]]))),
    probes.length > 0 && card("Probes", h("p.muted", "The share of test cases that got credit. Only “unchanged true” deserves full credit."), table([
      { title: "Probe", kind: "name", cell: ([name]) => spaced(name) },
      { title: "Cases", kind: "number", cell: ([, probe]) => integer(probe.n) },
      { title: "Full credit", kind: "number", cell: ([, probe]) => estimate(probe.full_credit, "undefined") },
      { title: "Any credit", kind: "number", cell: ([, probe]) => estimate(probe.any_credit, "undefined") },
    ], probes)),
  ].filter(Boolean);
  return [
    statisticsCard(raters, rater, measure),
    leanings.length > 0 && h(raters.length > 1 || leanings.length < 2 ? "div" : "div.halves", leanings),
    rater.cascade.length > 0 && card("Cascade", table([
      { title: "--cascade", cell: (point) => String(point.threshold) },
      { title: `Sent to ${rater.rater}`, kind: "number", cell: (point) => percent(point.share_sent, 1) },
      { title: "Kappa", kind: "number", cell: (point) => estimate(point.kappa, "undefined") },
    ], rater.cascade)),
    calibration.published.length > 0 && card("Published by others", h("ul.items", calibration.published.map((entry) => h("li",
      h("b", entry.judge), ": ", Object.entries(entry.figures).map(([name, value]) => `${spaced(name)} ${fixed(value)}`).join(", "),
      h("p.grounds", `${entry.source}.`, entry.differs && ` Data differ: ${entry.differs}.`))))),
  ];
}
