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
    name: (value) => (digits ? fixed(value, digits) : integer(value)),
  };
}

const place = (scale, value) => `${(100 * scale.at(value)).toFixed(2)}%`;
const ruler = (scale) => h("div.ruler", scale.ticks.map((t) => h("span", { "--at": place(scale, t) }, scale.name(t))));

/** A scale from 0 that holds these means and their intervals. */
function scaleFor(means) {
  return axis([0, ...known(means.flatMap((mean) => [mean.value, mean.low, mean.high, mean.lowest, mean.highest]))], 4);
}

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

/**
 * A point is {x, y, name, state}, with intervals in `across` and `up`.
 * With `diagonal`, both axes share a scale and the line y = x is drawn.
 */
function scatter(points, xTitle, yTitle, { diagonal = false } = {}) {
  const [width, height, left, right, top, bottom] = [440, 340, 52, 18, 16, 46];
  const ends = (interval) => (interval?.low == null ? [] : [interval.low, interval.high]);
  const [xs, ys] = [points.flatMap((p) => [p.x, ...ends(p.across)]), points.flatMap((p) => [p.y, ...ends(p.up)])];
  const [across, up] = diagonal ? Array(2).fill(axis([...xs, ...ys])) : [axis(xs), axis(ys)];
  const x = (value) => left + across.at(value) * (width - left - right);
  const y = (value) => height - bottom - up.at(value) * (height - top - bottom);
  const hint = "Point at a dot for its name.";
  const caption = h("figcaption.note", hint);
  const shown = (value) => (Math.abs(value) >= 20 ? integer(value) : fixed(value));
  const taken = [];

  function label(point) {
    const flipped = x(point.x) > width * 0.62;
    const text = point.name.length > 22 ? `${point.name.slice(0, 21)}…` : point.name;
    const from = x(point.x) + (flipped ? -9 - 6.5 * text.length : 9);
    const box = { from, to: from + 6.5 * text.length, y: y(point.y) - (point.across ? 10 : 0) };
    if (taken.some((t) => Math.abs(t.y - box.y) < 13 && t.from < box.to && box.from < t.to)) return null;
    taken.push(box);
    const anchor = flipped ? "end" : "start";
    return svg("text.name", { x: x(point.x) + (flipped ? -9 : 9), y: box.y + 4, "text-anchor": anchor }, text);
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

  const line = (kind, x1, y1, x2, y2) => svg(`line.${kind}`, { x1, y1, x2, y2 });
  const upright = `translate(12 ${(top + height - bottom) / 2}) rotate(-90)`;
  const frame = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": `${yTitle} against ${xTitle}` };
  const chart = svg("svg", frame,
    across.ticks.map((t) => [
      line("grid", x(t), top, x(t), height - bottom),
      svg("text", { x: x(t), y: height - bottom + 18, "text-anchor": "middle" }, across.name(t)),
    ]),
    up.ticks.map((t) => [
      line("grid", left, y(t), width - right, y(t)),
      svg("text", { x: left - 9, y: y(t) + 4, "text-anchor": "end" }, up.name(t)),
    ]),
    diagonal && line("diagonal", left, height - bottom, width - right, top),
    svg("text.title", { x: (left + width - right) / 2, y: height - 6, "text-anchor": "middle" }, xTitle),
    svg("text.title", { transform: upright, "text-anchor": "middle" }, yTitle),
    points.map((p) => [
      p.across?.low != null && line("spread", x(p.across.low), y(p.y), x(p.across.high), y(p.y)),
      p.up?.low != null && line("spread", x(p.x), y(p.up.low), x(p.x), y(p.up.high)),
    ]),
    points.map(dot));
  return h("figure.scatter", chart, caption);
}
