// Runs by topics. With few runs the topics are the rows, which leaves room for their questions.

const MOST_RUNS_AS_COLUMNS = 8;
const COLUMNS_A_PAGE = 60;

/** The grid is one tab stop, and the arrows move within it. */
function moveInGrid(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const cell = event.target.closest("td, th");
  if (!step || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = event.currentTarget.rows[cell.parentNode.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]]?.querySelector("a");
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

function heatMap(state) {
  const measure = topicMeasure(state.measure);
  const order = runsBy(measure);
  const own = ordered(topicsOf(measure), (topic) => average(order.map((run) => scoreOf(run, topic, measure))), measure);
  const values = known(scoring.scores[measure]?.flat() ?? []);
  const [low, high] = [Math.min(0, least(values)), Math.max(1, most(values))];
  const wide = runs.length > MOST_RUNS_AS_COLUMNS;
  const pages = wide ? Math.ceil(own.length / COLUMNS_A_PAGE) : 1;
  const page = Math.max(0, Math.min(pages - 1, (parseInt(state.page) || 1) - 1));
  const columns = wide ? own.slice(page * COLUMNS_A_PAGE, (page + 1) * COLUMNS_A_PAGE) : order;
  const readout = h("p.readout", "Choose a cell to read the answer. The arrow keys move between cells.");
  const quiet = (target, text, title) => h("a", { href: address(target), tabindex: -1, title, dir: "auto" }, text);
  const runHead = (run) => quiet({ view: "run", run: runs[run] }, runs[run], runs[run]);
  const topicHead = (topic) => quiet({ view: "topic", topic: topics[topic], measure: state.measure }, wide ? topics[topic] : question(topic), question(topic));

  function cell(run, topic) {
    const [value, gaps] = [scoreOf(run, topic, measure), unjudgedOf(run, topic, measure)];
    const heat = value == null ? null : (value - low) / (high - low);
    const facts = [value == null ? "no score" : amount(value, measure), skipped(run, topic) && "skipped", gaps && `${count(gaps, "item")} unjudged`];
    const text = `${runs[run]} · ${question(topic)} · ${facts.filter(Boolean).join(", ")}`;
    const kind = value == null ? "void" : heat > 0.62 ? "hot" : "";
    const shown = value == null ? "–" : skipped(run, topic) ? "skip" : amount(value, measure, 2).replace(/^0\./, wide ? "." : "0.");
    const properties = { href: address(answerState(run, topic)), tabindex: -1, "aria-label": text, "--heat": heat?.toFixed(3) };
    return h("td", h(`a.cell.${kind}`, properties, shown, value != null && gaps > 0 && "*"));
  }

  const body = h("tbody");
  const row = (key) => h("tr",
    h("th", { scope: "row" }, wide ? runHead(key) : topicHead(key)),
    columns.map((column) => (wide ? cell(key, column) : cell(column, key))));
  const more = paged(body, wide ? order : own, row, 100);
  body.querySelector(".cell")?.setAttribute("tabindex", 0);
  const tell = ({ target }) => target.matches(".cell") && (readout.textContent = target.getAttribute("aria-label"));
  const head = h("thead", h("tr", h("td"), columns.map((key) => h("th", { scope: "col" }, wide ? topicHead(key) : runHead(key)))));
  const pageNames = Array.from({ length: pages }, (_, at) => [String(at + 1), `${at * COLUMNS_A_PAGE + 1} to ${Math.min(own.length, (at + 1) * COLUMNS_A_PAGE)}`]);
  return card("",
    h("div.heading", h("h2", "Runs by topics"), controls(measurePicker(measure), pages > 1 && picker("Topics", "page", pageNames, String(page + 1)))),
    h("p.legend",
      h("span", fixed(low, low % 1 ? 2 : 0), h("i.ramp"), amount(high, measure, high % 1 ? 2 : 0)),
      h("span", h("i.void"), "no score, which is not 0"), h("span", "* partly unjudged"), h("span", describes(measure) ? "Highest first" : direction(measure) < 0 ? "Lower is better; lowest first" : "Best runs and easiest topics first")),
    h("div.scroll", h(`table.heat.${wide ? "wide" : "tall"}`, { onkeydown: moveInGrid, onpointerover: tell, onfocusin: tell }, head, body)),
    more,
    readout);
}

if (scoring) VIEWS.set("topics", { tab: "Topics", render: heatMap });
