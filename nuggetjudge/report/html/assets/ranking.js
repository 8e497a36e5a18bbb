// A retrieval run's top results, with people's grades and the holes among them.

const GRADE_NAMES = { good: "graded 1 or more", bad: "not relevant", unknown: "without a grade" };
const gradeTone = (grade) => (grade == null ? "unknown" : grade > 0 ? "good" : "bad");

function rankedResults(answer, relevant, state) {
  const { top, length } = answer.ranking;
  if (!length) return h("p.muted", "The list is empty.");
  const byModel = new Map(answer.judgments.filter((j) => layoutOf(j) === "ranking").map((j) => [j.item, j]));
  const tones = grouped(top, ([, grade]) => gradeTone(grade));
  const item = ([id, grade, title, text], at) => {
    const model = byModel.get(id);
    return h(`li.judged.ranked.${state.result === id ? "chosen" : ""}`,
      h("span.muted.number", at + 1),
      badge(gradeTone(grade), grade == null ? "hole" : `grade ${grade}`),
      h("div", outside(id, title || id), title && tag(id),
        model && tag(model.value == null ? `model: ${verdictName(model)}` : `model’s grade ${model.label}`),
        text && h("p.grounds", { dir: "auto" }, text),
        model && grounds(model)));
  };
  const legend = ([tone, name]) => tones.has(tone) && h("span", glyph(tone), `${tones.get(tone).length} ${name}`);
  return [
    h("p.legend", Object.entries(GRADE_NAMES).map(legend)),
    h("ul.items", top.map(item)),
    note(`The top ${top.length} of ${count(length, "result")}. `,
      relevant == null ? "The qrels lack this topic." : `The qrels grade ${count(relevant, "document")} 1 or more.`,
      relevant != null && tones.has("unknown") && [
        " A hole is a result that people did not grade; the measures count it as not relevant",
        byModel.size ? ", except those that use the model’s grades." : ".",
      ]),
  ];
}
