// An answer's text, sentence by sentence, each opening onto its evidence.

const SUPPORT_NAMES = {
  good: "supported",
  part: "partly supported",
  bad: "not supported",
  contradicted: "contradicted",
  uncited: "cites nothing",
  unknown: "unjudged",
};
const TEXT_ORIGINS = { run: "text given by the run itself", fetched: "fetched page" };

const isOnSentence = (judgment) => ["sentences", "citations"].includes(layoutOf(judgment));
const isUncited = (judgment) => layoutOf(judgment) === "citations" && !citedBy(judgment);

/** The judges whose items all stand on sentences of this answer. */
function sentenceJudges(answer) {
  const placed = (judgment) => /^s\d+$/.test(sentenceOf(judgment)) && answer.sentences[sentenceOf(judgment).slice(1)];
  return judgesLaidOut("citations", "sentences").filter((judge) => {
    const judgments = judgedBy(answer, judge);
    return judgments.length > 0 && judgments.every(placed);
  });
}

/** A sentence's tone and its name. Of several citations the first decides, as in the main measures. */
function sentenceVerdict(judgments) {
  const first = judgments.find((judgment) => !judgment.position) ?? judgments[0];
  const tone = isUncited(first) ? "uncited" : toneOf(first);
  return { tone, first, name: layoutOf(first) === "citations" ? SUPPORT_NAMES[tone] : verdictName(first) };
}

/** The judge read the title too, so it is repeated where the quote needs it. */
function passageFor({ title, text }, quote) {
  const titled = `${title}\n${text}`;
  return title && text && !locate(text, quote) && locate(titled, quote) ? titled : text;
}

function citation(answer, id, judgment) {
  const source = answer.sources.get(id);
  const ratings = answer.judgments.filter((j) => source && layoutOf(j) === "sources" && j.item === (source.url || id));
  const name = source?.title || source?.url || id;
  const origin = TEXT_ORIGINS[judgment?.source];
  return h("div.citation",
    h("p.source",
      judgment && verdict(judgment),
      source && [h("b", `[${source.number}]`), outside(source.url, name)],
      name !== id && h("span.muted.small", id),
      ratings.map((rating) => tag(`${spaced(rating.judge)}: ${rating.label ?? "unrated"}`)),
      origin && tag(origin),
      source?.shortened && tag("shortened here")),
    judgment && grounds(judgment),
    source && !source.text && judgment?.status !== "unavailable"
      && h("p.grounds", "Its text was not among the inputs."),
    source && quoted(passageFor(source, judgment?.evidence), judgment?.evidence));
}

/** A judgment of a sentence as a whole, with the contexts or the reference that its evidence comes from. */
function sentenceEvidence(answer, judgment) {
  const { evidence } = judgment;
  const candidates = [
    ...(answer.contexts ?? []).map((context) => [contextName(context), passageFor(context, evidence)]),
    ...Array.from(answer.sources.values(), (source) => [`[${source.number}] ${source.title}`, source.text]),
    ["Reference answer", answer.reference ?? ""],
  ];
  const holding = grouped(candidates.filter(([, text]) => quotedIn(text, evidence).length), ([, text]) => text);
  return h("div.citation",
    h("p.source", verdict(judgment)),
    grounds(judgment),
    holding.size
      ? Array.from(holding.values(), ([[name, text]]) => [
        h("p.grounds", { dir: "auto" }, name), quoted(text, evidence)])
      : quoted("", evidence));
}

/** `span` is the chosen item's evidence, and `key` the sentence's name in the address. */
function sentenceRow(answer, index, { judgments, span, key, state }) {
  const { text, cited } = answer.sentences[index];
  const said = (...more) => h("span", { dir: "auto" }, more);
  if (answer.repeated?.includes(index)) {
    const line = h("div.line", glyph("neutral", "="), said(marked(text, span), tag("a repeat: not counted")));
    return h("div.sentence.repeated", { id: key }, line);
  }
  const { tone = "", name, first } = judgments ? sentenceVerdict(judgments) : {};
  const byCitation = first && layoutOf(first) === "citations";
  const judgmentOf = (id) => (byCitation ? judgments.find((judgment) => citedBy(judgment) === id) : null);
  const chip = (id) => {
    const kind = judgmentOf(id) ? toneOf(judgmentOf(id)) : "";
    return h(`span.chip.${kind}`, { title: SUPPORT_NAMES[kind] },
      answer.sources.get(id).number, kind && ` ${GLYPHS[kind]}`);
  };
  const line = [
    tone ? h(`span.glyph.${tone}`, { role: "img", "aria-label": name, title: name }, GLYPHS[tone]) : h("span.glyph"),
    said(marked(text, span, ...faultsIn(text, first)), " ", cited.map(chip),
      judgments?.some(isDisputed) && tag("disputed")),
  ];
  const open = state.open === key;
  const selector = `sentence.${tone}.${open ? "chosen" : ""}`;
  if (!cited.length && (!first || tone === "uncited")) return h(`div.${selector}`, { id: key }, h("div.line", line));
  const content = () => [
    first && !judgmentOf(cited[0]) && sentenceEvidence(answer, first),
    (byCitation || !first) && cited.map((id) => citation(answer, id, judgmentOf(id))),
  ];
  const row = lazyDetails(`details.${selector}`, { id: key, open }, h("summary.line", line), content);
  row.firstChild.addEventListener("click", () => remember({ open: row.open ? null : key }));
  return row;
}

const userTurn = ({ query }) => query && h("div.turn", h("b", "User"), h("div", { dir: "auto" }, query));

function runningText(answer, quote) {
  const written = (text) => h("div.written", { dir: "auto" }, marked(text, ...quotedIn(text, quote)));
  if (answer.turns) return answer.turns.map((turn) => [userTurn(turn), written(turn.text)]);
  return written(answer.text ?? answer.sentences.map((sentence) => sentence.text).join(" "));
}

function sentenceLegend(answer, bySentence) {
  const verdicts = Array.from(bySentence.values(), sentenceVerdict);
  const order = Object.keys(GLYPHS);
  verdicts.sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
  const unmarked = answer.sentences.length - verdicts.length - (answer.repeated?.length ?? 0);
  return h("p.legend",
    Array.from(grouped(verdicts, ({ name }) => name),
      ([name, same]) => h("span", glyph(same[0].tone), `${same.length} ${name}`)),
    unmarked > 0 && h("span", `${unmarked} not counted`),
    verdicts.some(({ first }) => first.unsupported) && h("span", h("mark.fault", "words at fault")));
}

/** `quote` is the evidence of the chosen item. `prefix` tells apart the sentences of two answers on a page. */
function answerText(answer, quote, state, prefix = "") {
  if (answer.skipped) return h("p.muted", "The run skipped this topic.");
  const joined = answer.sentences.map((sentence) => sentence.text).join(" ");
  if (!joined.trim() && !answer.text?.trim()) return h("p.muted", "The answer is empty.");
  const offered = sentenceJudges(answer);
  const judge = [state.marks, judgeOf(chosenMeasure(state.measure)), ...offered].find((name) => offered.includes(name));
  if (!answer.sentences.length || !(judge || answer.sources.size || answer.repeated)) return runningText(answer, quote);

  const bySentence = grouped(judgedBy(answer, judge), sentenceOf);
  const span = locate(joined, quote);
  let offset = 0;
  const rows = answer.sentences.map(({ text }, index) => {
    const here = { judgments: bySentence.get(`s${index}`), span: span?.map((at) => at - offset) };
    offset += text.length + 1;
    return [
      answer.turns?.filter((turn) => turn.start === index).map(userTurn),
      sentenceRow(answer, index, { ...here, key: `${prefix}s${index}`, state }),
    ];
  });
  const choice = (name) => pill(`${prefix}marks-${name}`, changed({ marks: name }), name === judge, titleOf(name));
  const elsewhere = !span && answer.text && quotedIn(answer.text, quote).length > 0;
  return [
    offered.length > 1 && h("div.pills", offered.map(choice)),
    judge && sentenceLegend(answer, bySentence),
    rows,
    answer.turns?.filter((turn) => turn.start >= rows.length).map(userTurn),
    judge && displayOf(judge).layout === "sentences"
      ? note(`Marked by ${spaced(judge)}. Choose a sentence for the judge’s evidence.`)
      : answer.sources.size > 0 && note("Choose a sentence to read what it cites.",
        judge && " Its sign is that of its first citation."),
    answer.text && h("details.original", { open: elsewhere },
      h("summary", "The answer as it was written"), runningText(answer, elsewhere && quote || null)),
  ];
}
