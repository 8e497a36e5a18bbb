// An answer's text, sentence by sentence, each opening onto what it cites.

const SUPPORT_NAMES = { good: "supported", part: "partly supported", bad: "not supported", bare: "cites nothing", unknown: "unjudged" };
const TEXT_ORIGINS = { run: "text given by the run itself", fetched: "fetched page" };

/** The first citation decides, as it does in support_precision and support_recall. */
function supportTone(judgments) {
  const first = judgments.find((judgment) => !judgment.position) ?? judgments[0];
  return citedBy(first) ? toneOf(first) : "bare";
}

/** A long text in a box, with the quote marked; a quote that is not in it stands above. */
function quoted(text, quote) {
  const span = locate(text, quote);
  const box = text && h("div.passage", { tabindex: 0, dir: "auto" }, marked(text, span));
  if (span) requestAnimationFrame(() => (box.scrollTop = box.querySelector("mark").offsetTop - 48));
  return [quote && !span && h("blockquote", { dir: "auto" }, h("mark", quote)), box];
}

/** The judge read the title too, so it is repeated where the quote needs it. */
function passageFor({ title, text }, quote) {
  return title && text && quote && !locate(text, quote) ? `${title}\n${text}` : text;
}

function citation(answer, id, judgment) {
  const source = answer.sources.get(id);
  const rating = source && judgedBy(answer, "credibility").find((own) => own.item === (source.url || id));
  const name = source?.title || source?.url || id;
  const origin = TEXT_ORIGINS[judgment?.source];
  return h("div.citation",
    h("p.source", judgment && verdict(judgment),
      source && [h("b", `[${source.number}]`), outside(source.url, name)],
      name !== id && h("span.muted.small", id),
      rating && tag(`source: ${rating.label ?? "unrated"}`), origin && tag(origin), source?.shortened && tag("shortened here")),
    judgment && grounds(judgment),
    source && !source.text && judgment?.status !== "unavailable" && h("p.grounds", "Its text was not among the inputs."),
    source && quoted(passageFor(source, judgment?.evidence), judgment?.evidence));
}

function sentenceRow(answer, index, judgments, span, state) {
  const { text, cited } = answer.sentences[index];
  const key = `s${index}`;
  if (answer.repeated.includes(index)) {
    return h("div.sentence.repeated", { id: key }, h("div.line", h("span.glyph", { "aria-hidden": "true" }, "="), h("span", { dir: "auto" }, marked(text, span), tag("a repeat: not counted"))));
  }
  const tone = judgments && supportTone(judgments);
  const judgmentOf = (id) => judgments?.find((judgment) => citedBy(judgment) === id);
  const chip = (id) => {
    const own = judgmentOf(id) && toneOf(judgmentOf(id));
    return h(`span.chip.${own ?? ""}`, { title: own && SUPPORT_NAMES[own] }, answer.sources.get(id).number, own && ` ${GLYPHS[own]}`);
  };
  const line = [
    tone && h(`span.glyph.${tone}`, { role: "img", "aria-label": SUPPORT_NAMES[tone], title: SUPPORT_NAMES[tone] }, GLYPHS[tone]),
    h("span", { dir: "auto" }, marked(text, span), " ", cited.map(chip)),
  ];
  if (!cited.length && tone !== "unknown") return h(`div.sentence.${tone ?? ""}`, { id: key }, h("div.line", line));
  const row = h(`details.sentence.${tone ?? ""}`, { id: key, open: state.open === key }, h("summary.line", line));
  const fillOnce = () => {
    if (row.children.length > 1) return;
    row.append(...(cited.length ? cited.map((id) => citation(answer, id, judgmentOf(id))) : [citation(answer, null, judgments[0])]));
  };
  if (row.open) fillOnce();
  row.firstChild.addEventListener("click", () => {
    fillOnce();
    remember({ open: row.open ? null : key });
  });
  return row;
}

/** `quote` is the evidence of the chosen nugget, criterion or gold part. */
function answerText(answer, quote, state) {
  if (answer.skipped) return h("p.muted", "The run skipped this topic.");
  const written = (span) => h("div.written", { dir: "auto" }, marked(answer.text, span));
  const support = grouped(judgedBy(answer, "support"), sentenceOf);
  const joined = answer.sentences.map((sentence) => sentence.text).join(" ");
  if (!joined.trim() && !answer.text?.trim()) return h("p.muted", "The answer is empty.");
  const bySentence = answer.sentences.length && (support.size || answer.sources.size || answer.repeated.length);
  if (!bySentence) return h("div.written", { dir: "auto" }, marked(answer.text ?? joined, locate(answer.text ?? joined, quote)));
  const span = locate(joined, quote);
  let offset = 0;
  const rows = answer.sentences.map(({ text }, index) => {
    const own = span?.map((at) => at - offset);
    offset += text.length + 1;
    return sentenceRow(answer, index, support.get(`s${index}`), own, state);
  });
  const tones = grouped(answer.sentences.map((_, at) => support.get(`s${at}`)).filter(Boolean), supportTone);
  const elsewhere = !span && answer.text && locate(answer.text, quote);
  return [
    tones.size > 0 && h("p.legend", Object.entries(SUPPORT_NAMES).map(([tone, name]) => tones.has(tone) && h("span", glyph(tone), `${tones.get(tone).length} ${name}`))),
    rows,
    answer.sources.size > 0 && note("Choose a sentence to read what it cites.", tones.size > 0 && " Its sign is that of its first citation."),
    answer.text && h("details.original", { open: Boolean(elsewhere) }, h("summary", "The answer as it was written"), written(elsewhere)),
  ];
}
