// The usual questions, asked of every judgment. A filter finds judgments among one topic's answers.

const each = (test) => (answers) => answers.flatMap((answer) => answer.judgments.filter(test));

function missedByAll(answers) {
  const nuggets = grouped(each((j) => j.vital)(answers), (j) => j.item);
  const missed = [...nuggets.values()].filter((own) => own.every((judgment) => judgment.value === 0));
  return missed.map((own) => ({ ...own[0], everyRun: own.length > 1 }));
}

function unsupported(answers) {
  const sentences = answers.flatMap((answer) => [...grouped(judgedBy(answer, "support"), sentenceOf).values()]);
  return sentences.filter((own) => own.every((j) => citedBy(j) && j.value === 0)).map(([first]) => first);
}

function holes(answers) {
  return answers.flatMap(({ ranking, run, topic }) => (ranking?.top ?? []).flatMap(([item, grade], at) => (
    grade == null ? { run, topic, item, judge: "retrieval", reason: `at rank ${at + 1}` } : [])));
}

const FILTERS = [
  { key: "missed", judge: "nuggets", title: "Vital nuggets missed", find: missedByAll,
    about: "Vital nuggets for which every run was judged and got no credit: hard to find, or badly written.",
    aboutOneRun: "Vital nuggets for which this run got no credit." },
  { key: "unretrieved", judge: "retrieved", title: "Never retrieved", find: each((j) => j.retrieved?.value != null && j.retrieved.value < 1),
    about: "Nuggets that are fully in neither the answer nor the retrieved text. Many of these: mend the retriever." },
  { key: "unused", judge: "retrieved", title: "Retrieved, not used", find: each((j) => j.retrieved?.value === 1),
    about: "Nuggets that are in the retrieved text, and not fully in the answer. Many of these: mend the writer." },
  { key: "unsupported", judge: "support", title: "Unsupported claims", find: unsupported,
    about: "Sentences whose citations were all judged, and of which none gives any support." },
  { key: "uncited", judge: "support", title: "Uncited sentences", find: each((j) => j.judge === "support" && j.claim && !citedBy(j)),
    about: "Sentences that cite nothing." },
  { key: "criteria", judge: "criteria", title: "Failed criteria", find: each((j) => j.judge === "criteria" && toneOf(j) === "bad"),
    about: "Criteria that were not met at all, and faults that were committed." },
  { key: "parts", judge: "set_answer", title: "Missing and extra answers", find: each((j) => j.judge === "set_answer" && j.value === 0),
    about: "Parts of the gold answer that are missing, and answers that are not in it." },
  { key: "sources", judge: "credibility", title: "Weak sources", find: each((j) => j.judge === "credibility" && j.rater !== "rule" && toneOf(j) === "bad"),
    about: "Cited sources in the lowest tiers." },
  { key: "dead", judge: "links", title: "Dead links", find: each((j) => j.judge === "links" && j.item && j.value === 0),
    about: "Cited addresses that lead to no page." },
  { key: "holes", judge: "retrieval", title: "Holes", find: holes,
    about: "Top results that people did not grade. The measures count them as not relevant." },
  { key: "failed", title: "Failed judgments", find: each((j) => j.status === "failed"),
    about: "The judge gave no valid verdict, or the budget ran out. Scoring again asks only for these." },
  { key: "unavailable", title: "Could not be judged", find: each((j) => j.status === "unavailable"),
    about: "Something was lacking, such as a passage’s text, a rating or a label." },
];

function finding(judgment) {
  const { run, topic, everyRun } = judgment;
  const target = judgment.judge === "support" ? { open: sentenceOf(judgment) } : { mark: markKey(judgment) };
  const state = everyRun ? { view: "topic", topic: topics[topic] } : answerState(run, topic, target);
  const uncited = judgment.judge === "support" && !citedBy(judgment);
  return h("li.judged", uncited ? badge("bare", "uncited") : verdict(judgment), h("div",
    h("a.claim", { href: address(state), dir: "auto" }, judgment.claim || judgment.item),
    h("p.grounds", [everyRun ? `all ${whole(runs.length)} runs` : runs[run], judgment.judge, question(topic)].join(" · ")),
    !everyRun && !uncited && [grounds(judgment), fate(judgment)]));
}

async function findings(state) {
  const [run, topic] = [runs.indexOf(state.run), topics.indexOf(state.topic)];
  const loaded = known(await Promise.all((topic < 0 ? [...topics.keys()] : [topic]).map(details)));
  const filters = FILTERS.filter((filter) => !filter.judge || summary.judges[filter.judge]).map((filter) => (
    { ...filter, found: loaded.flatMap(({ answers }) => filter.find(run < 0 ? answers : [answers[run]])) }));
  const chosen = filters.find((f) => f.key === state.show) ?? filters.find((f) => f.found.length) ?? filters[0];
  const pill = (filter) => h("a", { id: `show-${filter.key}`, href: changed({ show: filter.key }), "aria-current": filter === chosen && "true" },
    filter.title, " ", h("b", whole(filter.found.length)));
  return [
    leftOutForSize() && h("p.warnings", leftOutForSize()),
    card("",
      h("div.heading", h("h2", "Findings"), controls(
        picker("Run", "run", [["", "all runs"], ...runs], runs[run] ?? ""),
        picker("Topic", "topic", [["", "all topics"], ...topics.map((id, at) => [id, question(at)])], topics[topic] ?? ""))),
      h("div.pills", filters.map(pill)),
      h("p.muted", ((run >= 0 || runs.length === 1) && chosen.aboutOneRun) || chosen.about),
      chosen.found.length ? list(chosen.found, finding) : h("p.empty", "There are none.")),
  ];
}

if (scoring) VIEWS.set("findings", { tab: "Findings", render: findings });
