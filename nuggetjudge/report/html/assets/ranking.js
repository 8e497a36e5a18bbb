// A retrieval run's top results, with people's grades and the holes among them.

function rankedResults(answer, relevant) {
  const { top, length } = answer.ranking;
  if (!length) return h("p.muted", "The list is empty.");
  const filled = new Map(judgedBy(answer, "relevance").map((judgment) => [judgment.item, judgment]));
  const tone = (grade) => (grade == null ? "unknown" : grade > 0 ? "good" : "bad");
  const names = { good: "graded 1 or more", bad: "not relevant", unknown: "without a grade" };
  const tones = grouped(top, ([, grade]) => tone(grade));
  const item = ([id, grade, title, text], at) => {
    const model = filled.get(id);
    return h("li.judged.ranked", h("span.muted.number", at + 1), badge(tone(grade), grade == null ? "hole" : `grade ${grade}`),
      h("div", outside(id, title || id), title && tag(id),
        model && tag(model.value == null ? `model: ${verdictName(model)}` : `model’s grade ${model.label}`),
        text && h("p.grounds", { dir: "auto" }, text), model && grounds(model)));
  };
  return [
    h("p.legend", Object.entries(names).map(([own, name]) => tones.has(own) && h("span", glyph(own), `${tones.get(own).length} ${name}`))),
    h("ul.items", top.map(item)),
    note(`The top ${top.length} of ${count(length, "result")}. `,
      relevant == null ? "The qrels lack this topic." : `The qrels grade ${count(relevant, "document")} 1 or more.`,
      relevant != null && tones.has("unknown") && " A hole is a result that people did not grade; the measures count it as not relevant",
      relevant != null && tones.has("unknown") && (filled.size ? ", but for those that end in _filled." : ".")),
  ];
}
