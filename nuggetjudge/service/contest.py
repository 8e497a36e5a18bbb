"""A benchmark's side of the service: what is accepted, and how it is scored."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nuggetjudge.benchmark.settings import under
from nuggetjudge.data import output
from nuggetjudge.data.answers.prose import with_sentences
from nuggetjudge.data.answers.reading import read_answers
from nuggetjudge.data.answers.tracks import TRACKS, validate_run
from nuggetjudge.data.io.json_stream import JSON_START
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.gold import QuestionJoin, read_gold
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.score import ScoringOptions
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import EngineError, InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer
from nuggetjudge.results.folder import write_scores
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.pipeline import score_runs
from nuggetjudge.service.messages import Outcome, Refusal, Sizes, items_in, text_of
from nuggetjudge.service.store import Stage
from nuggetjudge.service.teams import NAME, NAME_RULE

_SHOWN = 50
_TOPIC_OF_DUPLICATE = re.compile(r"(?:(?<=already answers )|duplicate )topic .* \(")


class Contest:
    def __init__(
        self,
        benchmark: Benchmark,
        given: ScoringOptions,
        budget: Budget,
        sizes: Sizes,
        track: str | None,
    ) -> None:
        if track is not None and track not in TRACKS:
            raise InputError(f"unknown track '{track}'", fix=f"Choose from {', '.join(TRACKS)}")
        self.benchmark, self.options = benchmark, under(given, benchmark)
        loaded = load_judges(
            self.options.judge_rubric, Warnings(), added=given.judge, named=benchmark.judges
        )
        judges = [judge for judge in loaded if judge.name in benchmark.judges]
        self.measures = {measure.name: measure for judge in judges for measure in judge.measures}
        if any(judge.reads == "rankings" for judge in judges):
            problem = "the service takes answers and agents' logs, not ranked lists"
            raise InputError(problem, fix="Score those with `score --benchmark`")
        public = tuple(t for t in benchmark.topics if t not in benchmark.private_topics)
        if not public:
            raise InputError("all of the benchmark's topics are private", fix="Leave some public")
        self._given, self._budget, self._sizes, self._track = given, budget, sizes, track
        self._topics: dict[Stage, tuple[str, ...]] = {"public": public, "all": benchmark.topics}
        gold, root = self.options.gold, cache_root(given.cache_dir)
        self._gold = None if gold is None else read_gold(gold, root, Warnings())

    def rehearse(self) -> None:
        """Find what is wrong with the benchmark before a submission does."""
        empty = [{"topic_id": topic, "answer": ""} for topic in self._topics["public"]]
        self._score(empty, "public", dry_run=True)

    def check(self, body: bytes) -> tuple[str, list[str]]:
        """The run's name and warnings. No reference is quoted, and no topic told from another."""
        warnings = Warnings()
        with _on_disk(body) as path:

            def told(message: object) -> str:
                text = str(message).replace(str(path), "the submission")
                return _TOPIC_OF_DUPLICATE.sub("the same topic (", text)

            try:
                if not JSON_START.match(next(text_of(body, str(path)), "")):
                    raise InputError("send the run itself as the body, in JSON Lines or JSON")
                if errors := self._against_track(path):
                    raise Refusal(422, *map(told, errors[:_SHOWN]))
                answers = self._read(path, warnings)
                # An id may come from the gold, where an answer is joined by its question.
                warnings[:] = [text for text in warnings[:_SHOWN] if not self._names_topic(text)]
                run = self._check_answers(answers, warnings)
            except InputError as error:
                raise Refusal(422, told(error)) from None
            return run, [told(warning) for warning in warnings]

    def _names_topic(self, message: str) -> bool:
        near = (topic[:80] for topic in self.benchmark.topics if topic[:80] in message)
        return any(re.search(rf" {re.escape(topic)}(?!\w)", message) for topic in near)

    def _against_track(self, path: Path) -> list[str]:
        found = validate_run(path, self._track, None, Warnings()).findings if self._track else ()
        return [finding.message for finding in found if finding.severity == "error"]

    def _read(self, path: Path, warnings: Warnings) -> tuple[Answer, ...]:
        join = QuestionJoin(self._gold, Warnings()) if self._gold else None
        return tuple(read_answers(path, warnings, join))

    def _check_answers(self, answers: tuple[Answer, ...], warnings: Warnings) -> str:
        run, *others = runs = sorted({answer.run for answer in answers})
        if others:
            raise InputError(f"it holds several runs ({some(runs)})", fix="Submit each by itself")
        if not NAME.fullmatch(run):
            raise InputError(f"a run's name has {NAME_RULE}", field="run_id")
        self._sizes.check(len(answers))
        topics = {*self.benchmark.topics}
        scored = [with_sentences(a, {}, True) for a in answers if a.topic in topics]
        if not scored:
            raise InputError("it answers no topic of the benchmark", fix="Check the topic ids")
        self._sizes.check(0, sum(map(items_in, scored)))
        if missing := len(topics) - len(scored):
            warnings.add(f"No answer for {count(missing, 'topic')} of the benchmark, scoring 0.")
        if stray := len(answers) - len(scored):
            warnings.add(f"{count(stray, 'answer')} to topics outside the benchmark, not scored.")
        return run

    def score(self, body: bytes, run: str, stage: Stage) -> tuple[Outcome, bytes]:
        """What the team may see, and the output folder as a zip file."""
        with _on_disk(body) as path:
            try:
                result = self._score(path, stage)
            except InputError:
                # `score` refuses a run that answers none of a judge's topics. That would tell a
                # team that its topics are private, so here the run scores 0.
                answered = {answer.topic for answer in self._read(path, Warnings())}
                rest = [topic for topic in self._topics[stage] if topic not in answered]
                if not rest:
                    raise
                empty = [{"run_id": run, "topic_id": topic, "answer": ""} for topic in rest]
                result = self._score([path, empty], stage)
            if failed := [j for j in result.judgments if j.status == "failed"]:
                raise EngineError(f"{count(len(failed), 'judgment')} failed: {failed[0].reason}")
            return self._outcome(result), _zipped(result, path.with_name("out"))

    def _score(self, runs: Source, stage: Stage, dry_run: bool = False) -> Scores:
        # The hashes are checked again, since a file may change while the server runs.
        narrowed = self.benchmark.model_copy(update={"topics": self._topics[stage]})
        options = under(self._given, self.benchmark)
        engine = make_engine(options.model, options, self._budget)
        return score_runs(runs, options, benchmark=narrowed, engine=engine, dry_run=dry_run)

    def _outcome(self, result: Scores) -> Outcome:
        summary, limits = result.summary, self.benchmark.limits
        (standing,) = summary.leaderboard
        shown = [
            summary.ranked_by,
            *(name for judge in summary.judges.values() for name in judge.headline),
            *(
                name
                for name, measure in self.measures.items()
                if measure.limited_by and getattr(limits, measure.limited_by) is not None
            ),
        ]
        scores = {n: standing.measures[n].value if n in standing.measures else None for n in shown}
        return Outcome(scores=scores, unranked=standing.unranked, signature=summary.signature)


@contextmanager
def _on_disk(body: bytes) -> Iterator[Path]:
    """Read as the command line reads a file, under a name that no request chooses."""
    with tempfile.TemporaryDirectory(prefix="nuggetjudge-") as folder:
        path = Path(folder, "run.jsonl")
        path.write_bytes(body)
        yield path


def _zipped(result: Scores, folder: Path) -> bytes:
    """Without the report, which is large and can be made again from the rest."""
    packed = io.BytesIO()
    write_scores(folder, result, report=False)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in sorted({*output.FILES} - {output.REPORT}):
            archive.write(folder / name, name)
    return packed.getvalue()
