// Scores by a column of the input, such as a category or a customer.

const MOST_RUNS_BY_SLICE = 6;

/** The menu that narrows a view to the topics with one value of a column. */
function sliceBar() {
  if (!slices.length) return null;
  const option = (entry) => [sliceKey(entry), `${entry.column}: ${entry.value} (${integer(entry.topics.length)})`];
  const options = [["", `all ${count(topics.length, "topic")}`], ...slices.map(option)];
  return h(`div.controls.slice-bar.${slice ? "active" : ""}`,
    picker("Slice", "slice", options, slice ? sliceKey(slice) : "", { page: null }),
    slice && h("span", `Only ${integer(slice.topics.length)} of ${count(topics.length, "topic")} count below.`));
}

function slicesView(state) {
  const byColumn = grouped(slices, (entry) => entry.column);
  const column = byColumn.has(state.column) ? state.column : slices[0].column;
  const rows = byColumn.get(column);
  const offered = Object.keys(rows[0].means);
  const measure = [state.measure, summary.ranked_by, ...offered].find((name) => offered.includes(name));
  const first = runs.includes(state.run) ? runs.indexOf(state.run) : runsBy(measure)[0];
  const shown = distinct([first, ...runsBy(measure)]).slice(0, MOST_RUNS_BY_SLICE);
  const scale = scaleFor(rows.map((row) => meanOf(first, measure, row)));
  const mean = (run) => numberColumn(runs[run], (row) => estimate(meanOf(run, measure, row), "left out", measure));
  const without = topics.length - sum(rows.map((row) => row.topics.length));
  return card("",
    heading(`${measure} by ${column}`,
      byColumn.size > 1 && picker("Column", "column", [...byColumn.keys()], column),
      measurePicker(measure, "Measure", offered),
      runs.length > 1 && picker("Run", "run", runs, runs[first])),
    h("div.board", table([
      { title: column, kind: "run", cell: (row) => link({ view: "leaderboard", slice: sliceKey(row) }, row.value) },
      numberColumn("Topics", (row) => integer(row.topics.length), "muted"),
      mean(first),
      { title: ruler(scale), kind: "plot", cell: (row) => intervalBar(scale, meanOf(first, measure, row)) },
      ...shown.slice(1).map(mean),
    ], ordered(rows, (row) => meanOf(first, measure, row).value, measure))),
    note("Means with 95% intervals, each for itself: among many slices, some will stand out by chance. ",
      "Choose a slice to narrow the report to it.",
      without > 0 && ` ${count(without, "topic")} in none of these.`,
      shown.length < runs.length && ` ${shown.length} of ${count(runs.length, "run")} are shown.`),
    scoring.unsliced.map((line) => note(line)));
}

if (slices.length) VIEWS.set("slices", { tab: "Slices", render: slicesView });
