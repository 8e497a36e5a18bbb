// Runs by topics. With few runs the topics are the rows, which leaves room for their questions.

const MOST_RUNS_AS_COLUMNS = 8;
const COLUMNS_A_PAGE = 60;
const FEWEST_TOPICS_TO_SEARCH = 20;

/** The grid is one tab stop, and the arrows move within it. */
function moveInGrid(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const cell = event.target.closest("td, th");
  if (!step || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const row = event.currentTarget.rows[cell.parentNode.rowIndex + step[0]];
  const next = row?.cells[cell.cellIndex + step[1]]?.querySelector("a");
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function heatCell(run, topic, measure, [low, high], narrow) {
  const [value, gaps] = [scoreOf(run, topic, measure), unjudgedOf(run, topic, measure)];
  const heat = value == null ? null : (value - low) / (high - low);
  const facts = [
    value == null ? "no score" : amount(value, measure),
    skipped(run, topic) && "skipped",
    gaps && `${count(gaps, "item")} unjudged`,
  ];
  const properties = {
    href: address(answerState(run, topic)),
    tabindex: -1,
    "aria-label": `${runs[run]} · ${question(topic)} · ${facts.filter(Boolean).join(", ")}`,
    "--heat": heat?.toFixed(3),
  };
  if (value == null) return h("td", h("a.cell.void", properties, "–"));
  const shown = skipped(run, topic) ? "skip" : amount(value, measure, 2).replace(/^0\./, narrow ? "." : "0.");
  return h("td", h(`a.cell.${heat > 0.62 ? "hot" : ""}`, properties, shown, gaps > 0 && "*"));
}

function heatLegend(measure, [low, high]) {
  const order = direction(measure) < 0 ? "Lower is better; lowest first" : "Best runs and easiest topics first";
  return h("p.legend",
    h("span", fixed(low, low % 1 ? 2 : 0), h("i.ramp"), amount(high, measure, high % 1 ? 2 : 0)),
    h("span", h("i.void"), "no score, which is not 0"),
    h("span", "* partly unjudged"),
    h("span", isDescriptive(measure) ? "Highest first" : order));
}

function topicSearch(text = "") {
  const onchange = (event) => go({ find: event.target.value, page: null });
  const input = h("input", { id: "find", type: "search", value: text, placeholder: "question or id", onchange });
  return h("label.picker", h("span", "Find"), input);
}

function heatMap(state) {
  const measure = topicMeasure(state.measure);
  const order = runsBy(measure);
  const wanted = (state.find ?? "").toLowerCase();
  const matching = topicsOf(measure).filter((t) => `${topics[t]} ${queries[t]}`.toLowerCase().includes(wanted));
  const shown = ordered(matching, (topic) => average(order.map((run) => scoreOf(run, topic, measure))), measure);
  const values = known(scoring.scores[measure]?.flat() ?? []);
  const limits = [Math.min(0, least(values)), Math.max(1, most(values))];
  const wide = runs.length > MOST_RUNS_AS_COLUMNS;
  const pages = wide ? Math.ceil(shown.length / COLUMNS_A_PAGE) : 1;
  const page = Math.max(0, Math.min(pages - 1, (parseInt(state.page) || 1) - 1));
  const columns = wide ? shown.slice(page * COLUMNS_A_PAGE, (page + 1) * COLUMNS_A_PAGE) : order;
  const pageName = (_, at) => (
    [String(at + 1), `${at * COLUMNS_A_PAGE + 1} to ${Math.min(shown.length, (at + 1) * COLUMNS_A_PAGE)}`]);

  const quiet = (target, text, title) => h("a", { href: address(target), tabindex: -1, title, dir: "auto" }, text);
  const runHead = (run) => quiet({ view: "run", run: runs[run] }, runs[run], runs[run]);
  const topicHead = (topic) => (
    quiet({ view: "topic", topic: topics[topic] }, wide ? topics[topic] : question(topic), question(topic)));
  const [rowHead, columnHead] = wide ? [runHead, topicHead] : [topicHead, runHead];
  const row = (key) => h("tr",
    h("th", { scope: "row" }, rowHead(key)),
    columns.map((column) => heatCell(...(wide ? [key, column] : [column, key]), measure, limits, wide)));
  const head = h("thead", h("tr", h("td"), columns.map((key) => h("th", { scope: "col" }, columnHead(key)))));
  const body = h("tbody");
  const more = paged(body, wide ? order : shown, row, 100);
  body.querySelector(".cell")?.setAttribute("tabindex", 0);

  const readout = h("p.readout", "Choose a cell to read the answer. The arrow keys move between cells.");
  const tell = ({ target }) => target.matches(".cell") && (readout.textContent = target.getAttribute("aria-label"));
  const events = { onkeydown: moveInGrid, onpointerover: tell, onfocusin: tell };
  return card("",
    heading("Runs by topics",
      measurePicker(measure),
      pages > 1 && picker("Topics", "page", Array.from({ length: pages }, pageName), String(page + 1)),
      (wanted || topics.length >= FEWEST_TOPICS_TO_SEARCH) && topicSearch(state.find)),
    heatLegend(measure, limits),
    shown.length
      ? [h("div.scroll", h(`table.heat.${wide ? "wide" : "tall"}`, events, head, body)), more, readout]
      : h("p.empty", "No topic matches."));
}

if (scoring) VIEWS.set("topics", { tab: "Topics", sliced: true, render: heatMap });
