// The page's data. Runs and topics are numbers here, and names in the URL.

async function unpack(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const { scoring, calibration, notes } = await unpack("index");
const { summary, runs = [], topics = [], queries } = scoring ?? {};
const judges = Object.entries(summary?.judges ?? {});
const measures = judges.flatMap(([, judge]) => judge.measures);
const headlines = judges.flatMap(([, judge]) => judge.headline).filter((m) => measures.includes(m));
/** Without those that only a whole run has, such as totals. */
const topicMeasures = measures.filter((name) => scoring.scores[name].some((own) => own.some((value) => value != null)) || summary.leaderboard.every((own) => own.measures[name]?.value == null));
const unjudgedIn = new Map(scoring?.unjudged.map(([judge, run, topic, n]) => [`${run} ${topic} ${judge}`, n]));

const judgeOf = (measure) => judges.find(([, judge]) => judge.measures.includes(measure))?.[0];
const chosenMeasure = (name) => (measures.includes(name) ? name : summary.ranked_by);
const topicMeasure = (name) => [name, summary.ranked_by, ...topicMeasures].find((own) => topicMeasures.includes(own));
const direction = (measure) => (scoring.lowerIsBetter.includes(measure) ? -1 : 1);
const isCount = (measure) => scoring?.limits[measure]?.[1] === null;
/** It says how a run behaves, and neither end of it is the better one. */
const describes = (measure) => direction(measure) > 0 && /^(words_from_|query_|Num(Ret|Rel|Q)$)/.test(measure);
const meanOf = (run, measure) => summary.leaderboard[run].measures[measure] ?? { value: null };
const scoreOf = (run, topic, measure) => scoring.scores[measure]?.[run][topic] ?? null;
const unjudgedOf = (run, topic, measure) => unjudgedIn.get(`${run} ${topic} ${judgeOf(measure)}`) ?? 0;
const skipped = (run, topic) => scoring.words[run][topic] == null;
const question = (topic) => queries[topic] || topics[topic];
const answerState = (run, topic, more) => ({ view: "answer", run: runs[run], topic: topics[topic], ...more });
const hasDetails = (topic) => document.getElementById(`topic-${topic}`) != null;

/** Best first, and last those without a value. */
function ordered(keys, valueOf, measure) {
  const worth = new Map(Array.from(keys, (key) => [key, valueOf(key)]));
  const lacks = (key) => worth.get(key) == null;
  return [...worth.keys()].sort((a, b) => lacks(a) - lacks(b) || direction(measure) * (worth.get(b) - worth.get(a)));
}

const runsBy = (measure) => ordered(runs.keys(), (run) => meanOf(run, measure).value, measure);

function topicsOf(measure) {
  const own = new Set(summary.judges[judgeOf(measure)]?.topics);
  return [...topics.keys()].filter((topic) => own.has(topics[topic]));
}

const unpacked = new Map();

/** One topic's answers, by run, as answers.py packed them. Null if they were left out for size. */
function details(topic) {
  if (!hasDetails(topic)) return null;
  if (!unpacked.has(topic)) unpacked.set(topic, unpack(`topic-${topic}`).then((d) => expand(d, topic)));
  return unpacked.get(topic);
}

const hasTimelines = (topic) => document.getElementById(`steps-${topic}`) != null;

/** One topic's trajectories, by run, as timelines.py packed them. Null if left out for size. */
const timelines = (topic) => (hasTimelines(topic) ? unpack(`steps-${topic}`) : null);

/** Tells each nugget that is not fully in the answer whether it was in what was retrieved. */
function withFates(judgments) {
  const retrieved = new Map(judgments.filter((j) => j.judge === "retrieved").map((j) => [j.item, j]));
  for (const own of judgments) {
    if (own.judge === "nuggets" && own.value != null && own.value < 1) own.retrieved = retrieved.get(own.item);
  }
  return judgments;
}

function expand({ answers, columns, strings, vital, ...rest }, topic) {
  const text = (number) => strings[number];
  const isVital = new Set(vital);
  const judgment = (run, [value, weight, rare, ...texts]) => {
    const found = { run, topic, value, weight, ...rare };
    columns.forEach((name, at) => (found[name] = strings[texts[at]]));
    found.vital = found.judge === "nuggets" && isVital.has(found.item);
    return found;
  };
  const source = ([id, url, title, passage, shortened], at) => [
    text(id),
    { number: at + 1, id: text(id), url: text(url), title: text(title), text: text(passage), shortened },
  ];
  const answer = (own, run) => ({
    ...own,
    run,
    topic,
    sentences: own.sentences.map(([sentence, ...cited]) => ({ text: text(sentence), cited: cited.map(text) })),
    sources: new Map(own.sources.map(source)),
    judgments: withFates(own.judgments.map((row) => judgment(run, row))),
  });
  return { ...rest, answers: answers.map(answer) };
}

const judgedBy = (answer, judge) => answer.judgments.filter((judgment) => judgment.judge === judge);
const sentenceOf = (support) => support.item.split(":", 1)[0];
const citedBy = (support) => support.item.slice(support.item.indexOf(":") + 1);
