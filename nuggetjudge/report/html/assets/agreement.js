// A calibration's tables: raters and baselines side by side, bias, probes and published figures.

const LABEL_STATISTICS = {
  agreement: "Agreement",
  balanced_accuracy: "Balanced accuracy",
  kappa: "Kappa",
  kappa_weighted: "Kappa, weighted",
  alpha: "Krippendorff’s alpha",
};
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
  const column = (rater) => numberColumn(rater.rater, ([, of]) => estimate(of(rater), of(rater) ? "undefined" : "–"));
  const because = ([why, same]) => note(
    `No value or no interval, because ${why}: ${same.map(([name]) => name).join("; ")}.`);
  return h("div.block",
    table([{ title, kind: "name", cell: ([name]) => name }, ...shown.map(column)], filled),
    Array.from(reasons, because));
}

function pairedDifference(rater, { against, statistics }) {
  const row = ([key, found]) => [LABEL_STATISTICS[key] ?? RANK_STATISTICS[key] ?? spaced(key), () => found];
  const column = { rater: `${rater.rater} minus ${against}` };
  return sideBySide("Paired difference", [column], Object.entries(statistics).map(row));
}

function labelRows(rater) {
  const groupRows = (name) => [
    [`Kappa, ${name}`, (other) => other.by_group?.[name]?.kappa],
    [`Balanced accuracy, ${name}`, (other) => other.by_group?.[name]?.balanced_accuracy],
  ];
  return [
    ...Object.entries(LABEL_STATISTICS).map(([key, title]) => [title, ({ labels }) => labels.n > 0 && labels[key]]),
    ...Object.keys(rater.by_judge).map((name) => [`Kappa, ${name} alone`, (other) => other.by_judge[name]?.kappa]),
    ...Object.keys(rater.by_group ?? {}).flatMap(groupRows),
  ];
}

function rankRows(ranks, measure) {
  // For the length baseline, the smallest difference would be in words.
  const isMeaningless = (rater, key) => key === "resolution" && rater === calibration.baselines.length;
  const row = ([key, title]) => [title, (rater) => !isMeaningless(rater, key) && rater.measures[measure]?.[key]];
  const groupRow = (name) => [`Tau, ${name}`, (rater) => rater.measures[measure]?.groups[name]?.tau_run];
  return [...Object.entries(RANK_STATISTICS).map(row), ...Object.keys(ranks.groups).map(groupRow)];
}

function statisticsCard(raters, rater, measure) {
  const results = ({ labels, measures: ranks, figures }) => JSON.stringify([labels, ranks, figures]);
  // The lexical engine is its own baseline, and need not stand twice.
  const baselines = Object.values(calibration.baselines).filter((b) => !raters.some((r) => results(r) === results(b)));
  const all = [...raters, ...baselines];
  const ranks = rater.measures[measure];
  const figureRow = (name) => [spaced(name), ({ figures }) => figures[name]];
  return card("Statistics",
    rater.labels.n > 0 && sideBySide("Labels", all, labelRows(rater)),
    sideBySide("Figures", all, Object.keys(rater.figures).map(figureRow)),
    ranks && sideBySide(`${measure}, ${count(ranks.runs, "run")}`, all, rankRows(ranks, measure)),
    ranks?.human_self.value != null
      && note("People against themselves on resampled topics: tau ", estimate(ranks.human_self), "."),
    rater.differences.map((difference) => pairedDifference(rater, difference)));
}

function biasCard(raters, rater) {
  const rows = Object.keys(rater.bias).map((key) => [BIASES[key] ?? spaced(key), ({ bias }) => bias[key]]);
  return rows.length > 0 && card("Bias", sideBySide("Leaning", raters, rows));
}

function probesCard({ probes }) {
  return Object.keys(probes).length > 0 && card("Probes",
    h("p.muted", "The share of test cases that got credit. Only those that leave the claim true deserve it."),
    table([
      { title: "Probe", kind: "name", cell: ([name]) => spaced(name) },
      numberColumn("Cases", ([, probe]) => integer(probe.n)),
      numberColumn("Full credit", ([, probe]) => estimate(probe.full_credit, "undefined")),
      numberColumn("Any credit", ([, probe]) => estimate(probe.any_credit, "undefined")),
    ], Object.entries(probes)));
}

function cascadeCard({ cascade, rater }) {
  return cascade.length > 0 && card("Cascade", table([
    { title: "--cascade", cell: (point) => String(point.threshold) },
    numberColumn(`Sent to ${rater}`, (point) => percent(point.share_sent, 1)),
    numberColumn("Kappa", (point) => estimate(point.kappa, "undefined")),
  ], cascade));
}

function publishedCard({ published }) {
  const entry = ({ judge, figures, source, differs }) => h("li",
    h("b", judge), ": ", Object.entries(figures).map(([name, value]) => `${spaced(name)} ${fixed(value)}`).join(", "),
    h("p.grounds", `${source}.`, differs && ` Data differ: ${differs}.`));
  return published.length > 0 && card("Published by others", h("ul.items", published.map(entry)));
}

function agreementCards(raters, rater, measure) {
  const leanings = [biasCard(raters, rater), probesCard(rater)].filter(Boolean);
  return [
    statisticsCard(raters, rater, measure),
    leanings.length > 0 && h(raters.length > 1 || leanings.length < 2 ? "div" : "div.halves", leanings),
    cascadeCard(rater),
    publishedCard(calibration),
  ];
}
