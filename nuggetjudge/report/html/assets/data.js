// The page's data. Runs and topics are numbers here, and names in the URL.

async function unpack(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const { scoring, calibration, notes } = await unpack("index");
const { summary, runs = [], topics = [], queries, slices = [] } = scoring ?? {};

// Judges and measures. The scripts know none by name: each declares how it is shown.

const judges = Object.keys(summary?.judges ?? {});
const measures = judges.flatMap((judge) => summary.judges[judge].measures);
const headlines = judges.flatMap((judge) => summary.judges[judge].headline).filter((name) => measures.includes(name));
/** Without those that only a run has, such as totals. */
const topicMeasures = measures.filter((name) => scoring.measures[name].byTopic);

const displayOf = (judge) => scoring.displays[judge];
const judgesLaidOut = (...layouts) => judges.filter((judge) => layouts.includes(displayOf(judge).layout));
const titleOf = (judge) => displayOf(judge).title || capitalised(spaced(judge));
const judgeOf = (measure) => judges.find((judge) => summary.judges[judge].measures.includes(measure));
const chosenMeasure = (name) => (measures.includes(name) ? name : summary.ranked_by);
const topicMeasure = (name) => [name, summary.ranked_by, ...topicMeasures].find((m) => topicMeasures.includes(m));
/** The headline measures, after the one that the reader has chosen. */
const shownMeasures = (state) => distinct(known([topicMeasure(state.measure), ...headlines]));
const direction = (measure) => (scoring.measures[measure]?.better === "lower" ? -1 : 1);
/** Neither end of it is the better one. */
const isDescriptive = (measure) => scoring.measures[measure]?.better === null;
const meaningOf = (measure) => scoring.measures[measure]?.meaning;
const isCount = (measure) => scoring?.measures[measure]?.unbounded;

// Scores. While a slice is chosen, means and topics are those of the slice.

let slice = null;
const sliceKey = ({ column, value }) => `${column}=${value}`;

function chooseSlice(key) {
  slice = slices.find((candidate) => sliceKey(candidate) === key) ?? null;
}

function meanOf(run, measure, within = slice) {
  const overall = summary.leaderboard[run].measures[measure] ?? { value: null };
  if (!within || overall.value == null) return overall;
  const reason = within.means[measure] ? "no topic of this slice has the measure" : "it is not computed for slices";
  return within.means[measure]?.[run] ?? { value: null, reason };
}

const unjudgedIn = new Map(scoring?.unjudged.map(([judge, run, topic, n]) => [`${run} ${topic} ${judge}`, n]));
const scoreOf = (run, topic, measure) => scoring.scores[measure]?.[run][topic] ?? null;
const unjudgedOf = (run, topic, measure) => unjudgedIn.get(`${run} ${topic} ${judgeOf(measure)}`) ?? 0;
const skipped = (run, topic) => scoring.words[run][topic] == null;
const question = (topic) => queries[topic] || topics[topic];
const shownTopics = () => slice?.topics ?? [...topics.keys()];
const answerState = (run, topic, more) => ({ view: "answer", run: runs[run], topic: topics[topic], ...more });

/** Best first, and last those without a value. */
function ordered(keys, valueOf, measure) {
  const worth = new Map(Array.from(keys, (key) => [key, valueOf(key)]));
  const lacks = (key) => worth.get(key) == null;
  const sign = direction(measure);
  return [...worth.keys()].sort((a, b) => lacks(a) - lacks(b) || sign * (worth.get(b) - worth.get(a)));
}

const runsBy = (measure) => ordered(runs.keys(), (run) => meanOf(run, measure).value, measure);

function topicsOf(measure) {
  const judged = new Set(summary.judges[judgeOf(measure)]?.topics);
  return shownTopics().filter((topic) => judged.has(topics[topic]));
}

// Answers and judgments, as answers.py packed them. A block is unpacked when a view first needs it.

const blockOf = new Map(scoring?.blocks.flatMap((held, block) => held.map((topic) => [topic, block])));
const unpacked = new Map();

/** One topic's answers, by run. Null if they were left out for size. */
async function details(topic) {
  const block = blockOf.get(topic);
  if (block == null) return null;
  if (!unpacked.has(block)) {
    const byTopic = (held) => new Map(held.map((packed) => [packed.topic, expand(packed)]));
    unpacked.set(block, unpack(`answers-${block}`).then(byTopic));
  }
  return (await unpacked.get(block)).get(topic);
}

/** Links each item that is not fully in the answer to the judgment of whether it was retrieved. */
function withRetrieval(judgments) {
  const explaining = judgments.filter((judgment) => displayOf(judgment.judge).explains);
  const byItem = new Map(explaining.map((j) => [`${displayOf(j.judge).explains}:${j.item}`, j]));
  for (const judgment of byItem.size ? judgments : []) {
    if (judgment.claim && (judgment.value ?? 1) < 1) judgment.retrieved = byItem.get(markKey(judgment));
  }
  return judgments;
}

/** A skipped topic blames no retriever, and its zeros that stand for no item would only be clutter. */
function shownJudgments(judgments, isSkipped) {
  return isSkipped ? judgments.filter(({ claim }) => claim) : withRetrieval(judgments);
}

function expand({ answers, fields, strings, vital, topic, ...rest }) {
  const text = (number) => strings[number];
  const isVital = new Set(vital);
  const judgment = (run, [value, weight, rare, ...texts]) => {
    const found = { run, topic, value, weight, ...rare };
    fields.forEach((name, at) => (found[name] = text(texts[at])));
    found.vital = displayOf(found.judge).drawn_from === "nugget" && isVital.has(found.item);
    return found;
  };
  const passage = ([id, url, title, content, shortened], at) => (
    { number: at + 1, id: text(id), url: text(url), title: text(title), text: text(content), shortened });
  const answer = (packed, run) => ({
    ...packed,
    run,
    topic,
    sentences: (packed.sentences ?? []).map(([said, ...cited]) => ({ text: text(said), cited: cited.map(text) })),
    sources: new Map(packed.sources?.map(passage).map((source) => [source.id, source])),
    contexts: packed.contexts?.map(passage),
    reference: text(packed.reference),
    judgments: shownJudgments((packed.judgments ?? []).map((row) => judgment(run, row)), packed.skipped),
  });
  return { ...rest, answers: answers.map(answer) };
}

const markKey = (judgment) => `${judgment.judge}:${judgment.item}`;
const judgedBy = (answer, judge) => answer.judgments.filter((judgment) => judgment.judge === judge);
const layoutOf = (judgment) => displayOf(judgment.judge).layout;
const sentenceOf = (judgment) => judgment.item.split(":", 1)[0];
const citedBy = (judgment) => judgment.item.slice(judgment.item.indexOf(":") + 1);
const isContradicted = (judgment) => Boolean(judgment.flags?.includes("contradicted"));
const isDisputed = (judgment) => distinct((judgment.votes ?? []).map((vote) => vote.label)).length > 1;
