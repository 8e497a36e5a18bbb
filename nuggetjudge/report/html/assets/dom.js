// The only way onto the page: strings become text nodes, and are never parsed.

function fill(node, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

function maker(create) {
  return (selector, ...children) => {
    const [tag, ...classes] = selector.split(".");
    const properties = children[0]?.constructor === Object ? children.shift() : {};
    const node = fill(create(tag), properties, children);
    node.classList.add(...classes.filter(Boolean));
    return node;
  };
}

/** h("p.muted", {title: "..."}, "text", child, [more]); a false or empty child is dropped. */
const h = maker((tag) => document.createElement(tag));
const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

/** A link for an http(s) address, and plain text for anything else. */
function outside(address, text = address) {
  if (!/^https?:\/\/\S/i.test(address)) return h("span", text);
  return h("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, text);
}

/** The start and end of a quote in a text, whatever their spacing, or null. */
function locate(text, quote) {
  if (!quote?.trim()) return null;
  const exact = text.indexOf(quote);
  if (exact >= 0) return [exact, exact + quote.length];
  const squeezed = quote.replace(/\s/g, "");
  const at = text.replace(/\s/g, "").indexOf(squeezed);
  if (at < 0) return null;
  const places = Array.from(text.matchAll(/\S/g), (match) => match.index);
  return [places[at], places[at + squeezed.length - 1] + 1];
}

/** A text with stretches marked. A span is [start, end, class]; they may overlap, and null is skipped. */
function marked(text, ...spans) {
  const inside = known(spans).filter(([start, end]) => Math.max(start, 0) < Math.min(end, text.length));
  const ends = inside.flatMap(([start, end]) => [Math.max(start, 0), Math.min(end, text.length)]);
  const cuts = [...new Set([0, ...ends, text.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((to, at) => {
    const piece = text.slice(cuts[at], to);
    const kinds = inside.filter(([start, end]) => start < to && cuts[at] < end).map((span) => span[2] ?? "evidence");
    return kinds.length ? h(`mark.${kinds.join(".")}`, piece) : piece;
  });
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const known = (values) => values.filter((value) => value != null);
const average = (values) => (known(values).length ? sum(known(values)) / known(values).length : null);
const integer = (number) => Math.round(number).toLocaleString("en");
const count = (number, noun) => `${integer(number)} ${noun}${number === 1 ? "" : "s"}`;
const fixed = (value, digits = 3) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
const plain = (value) => fixed(value, Number.isInteger(value) ? 0 : 2);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const distinct = (values) => [...new Set(values)];
const partition = (items, test) => [items.filter(test), items.filter((item) => !test(item))];
const spaced = (name) => name.replaceAll("_", " ");

/** Never rounds a few down to none, nor nearly all up to all. */
function percent(part, total) {
  const rounded = Math.round((100 * part) / total);
  if (part && !rounded) return "<1%";
  return part < total && rounded === 100 ? ">99%" : `${rounded || 0}%`;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
