// Intervals and scatter plots.

/** Round ticks that cover the values. */
function axis(values, steps = 5) {
  let [low, high] = values.length ? [least(values), most(values)] : [0, 1];
  if (high - low < 1e-9) [low, high] = [Math.min(low, 0), Math.max(high, 1)];
  const power = 10 ** Math.floor(Math.log10((high - low) / steps));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => (high - low) / n <= steps + 1e-9);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, at) => (first + at) * step),
    at: (value) => (value / step - first) / (last - first),
    name: (value) => (digits ? fixed(value, digits) : whole(value)),
  };
}

const place = (scale, value) => `${(100 * scale.at(value)).toFixed(2)}%`;
const ruler = (scale) => h("div.ruler", scale.ticks.map((t) => h("span", { "--at": place(scale, t) }, scale.name(t))));

function intervalBar(scale, { value, low, high, lowest, highest }) {
  const span = (kind, from, to) => h(`i.${kind}`, { "--at": place(scale, from), "--to": place(scale, to) });
  return h("div.bar", { "aria-hidden": "true" },
    scale.ticks.map((tick) => h("i.tick", { "--at": place(scale, tick) })),
    lowest != null && lowest !== highest && span("possible", lowest, highest),
    low != null && span("whisker", low, high),
    value != null && h("i.dot", { "--at": place(scale, value) }));
}

const MOST_NAMED_POINTS = 8;
const MOST_TAB_STOPS = 60;

/** A point is {x, y, name, state}, with intervals in `across` and `up`. With `diagonal` both axes share a scale and the line y = x. */
function scatter(points, xTitle, yTitle, { diagonal = false } = {}) {
  const [width, height, left, right, top, bottom] = [440, 340, 52, 18, 16, 46];
  const ends = (interval) => (interval?.low == null ? [] : [interval.low, interval.high]);
  const [xs, ys] = [points.flatMap((p) => [p.x, ...ends(p.across)]), points.flatMap((p) => [p.y, ...ends(p.up)])];
  const [across, up] = diagonal ? Array(2).fill(axis([...xs, ...ys])) : [axis(xs), axis(ys)];
  const x = (value) => left + across.at(value) * (width - left - right);
  const y = (value) => height - bottom - up.at(value) * (height - top - bottom);
  const hint = "Point at a dot for its name.";
  const caption = h("figcaption.note", hint);
  const shown = (value) => (Math.abs(value) >= 20 ? whole(value) : fixed(value));
  const taken = [];

  function label(point) {
    const flipped = x(point.x) > width * 0.62;
    const text = point.name.length > 22 ? `${point.name.slice(0, 21)}…` : point.name;
    const from = x(point.x) + (flipped ? -9 - 6.5 * text.length : 9);
    const box = { from, to: from + 6.5 * text.length, y: y(point.y) - (point.across ? 10 : 0) };
    if (taken.some((t) => Math.abs(t.y - box.y) < 13 && t.from < box.to && box.from < t.to)) return null;
    taken.push(box);
    return svg("text.name", { x: x(point.x) + (flipped ? -9 : 9), y: box.y + 4, "text-anchor": flipped ? "end" : "start" }, text);
  }

  function dot(point) {
    const text = `${point.name}: ${yTitle} ${shown(point.y)}, ${xTitle} ${shown(point.x)}`;
    const tell = () => (caption.textContent = text);
    const properties = {
      href: point.state && address(point.state),
      tabindex: points.length > MOST_TAB_STOPS ? -1 : 0,
      "aria-label": text,
      onpointerenter: tell,
    };
    const node = svg("a.point", properties,
      svg("circle", { cx: x(point.x), cy: y(point.y), r: points.length > 200 ? 3 : 5 }),
      points.length <= MOST_NAMED_POINTS && label(point));
    node.addEventListener("focus", tell);
    return node;
  }

  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${yTitle} against ${xTitle}` },
    across.ticks.map((t) => [
      svg("line.grid", { x1: x(t), x2: x(t), y1: top, y2: height - bottom }),
      svg("text", { x: x(t), y: height - bottom + 18, "text-anchor": "middle" }, across.name(t)),
    ]),
    up.ticks.map((t) => [
      svg("line.grid", { x1: left, x2: width - right, y1: y(t), y2: y(t) }),
      svg("text", { x: left - 9, y: y(t) + 4, "text-anchor": "end" }, up.name(t)),
    ]),
    diagonal && svg("line.diagonal", { x1: left, y1: height - bottom, x2: width - right, y2: top }),
    svg("text.title", { x: (left + width - right) / 2, y: height - 6, "text-anchor": "middle" }, xTitle),
    svg("text.title", { transform: `translate(12 ${(top + height - bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yTitle),
    points.map((p) => [
      p.across?.low != null && svg("line.spread", { x1: x(p.across.low), x2: x(p.across.high), y1: y(p.y), y2: y(p.y) }),
      p.up?.low != null && svg("line.spread", { x1: x(p.x), x2: x(p.x), y1: y(p.up.low), y2: y(p.up.high) }),
    ]),
    points.map(dot));
  return h("figure.scatter", chart, caption);
}
