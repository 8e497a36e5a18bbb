"""Take seeds through the stages, a wave at a time, until each kind has its number."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from nuggetjudge.engines.base import Engine
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.replies import ModelFailed
from nuggetjudge.records.errors import count, log
from nuggetjudge.records.tasks import Verdict
from nuggetjudge.records.testset import KINDS, STAGES, Attempt, Kind, Question, Stage, Yield
from nuggetjudge.scoring.ask import Work, drive
from nuggetjudge.testsets import checking
from nuggetjudge.testsets.seeds import Seed, Seeds
from nuggetjudge.testsets.writing import Dropped, duplicate_of, write

_SEEDS_FOR_A_QUESTION = 1.5
_NOT_NEEDED = "its kind had enough questions"


@dataclass
class _Candidate:
    seed: Seed
    question: Question
    from_memory: Sequence[Verdict] = ()
    from_documents: Sequence[Verdict] = ()
    """The verifier's two answers."""


class Maker:
    def __init__(
        self,
        corpus: Corpus,
        wanted: Mapping[Kind, int],
        questions: Iterable[Question],
        attempts: Iterable[Attempt],
        *,
        seed: int,
        max_attempts: float,
    ) -> None:
        self.questions, self.attempts = [*questions], [*attempts]
        self.failures: list[str] = []
        self._corpus, self._wanted, self._max_attempts = corpus, wanted, max_attempts
        self._seeds = Seeds(corpus, seed, self.attempts)

    def missing(self, kind: Kind) -> int:
        made = sum(question.kind == kind for question in self.questions)
        return max(self._wanted[kind] - made, 0)

    def next_wave(self) -> list[Seed]:
        tried = Counter(attempt.kind for attempt in self.attempts)
        seeds = []
        for kind, number in self._wanted.items():
            allowed = math.ceil(number * self._max_attempts) - tried[kind]
            size = min(math.ceil(self.missing(kind) * _SEEDS_FOR_A_QUESTION), allowed)
            seeds += self._seeds.take(kind, size, self.attempts) if size > 0 else []
        return seeds

    def make(self, writer: Engine, verifier: Engine) -> None:
        """Failed attempts are not logged, so running again takes the same seeds."""
        while seeds := self.next_wave():
            log.info("Writing from %s.", count(len(seeds), "seed"))
            failures = len(self.failures)
            self._run_wave(seeds, writer, verifier)
            if len(self.failures) - failures > len(seeds) / 2:
                break  # The budget has run out, or the model cannot do this.

    def _run_wave(self, seeds: Sequence[Seed], writer: Engine, verifier: Engine) -> None:
        """The writer does all its work and then the verifier, so a server swaps models once."""
        corpus = self._corpus

        def written(c: _Candidate) -> Work[None]:
            c.question = yield from write(c.seed)

        def quotes_checked(c: _Candidate) -> Work[None]:
            c.question = yield from checking.check_quotes(c.question, corpus)

        def answered_from_memory(c: _Candidate) -> Work[None]:
            c.from_memory = yield from checking.answer_from_memory(c.question)

        def answered_from_documents(c: _Candidate) -> Work[None]:
            c.from_documents = yield from checking.answer_from_documents(c.question, corpus)

        def not_known(c: _Candidate) -> Work[None]:
            c.question = yield from checking.drop_if_known(c.question, c.from_memory)

        def agreed(c: _Candidate) -> Work[None]:
            c.question = yield from checking.drop_unless_agreed(c.question, c.from_documents)

        live = [_Candidate(seed, Question(id="", kind=seed.kind, text="")) for seed in seeds]
        live = self._distinct(self._run("written", live, writer, written))
        live = self._run("quotes_checked", live, writer, quotes_checked)
        live = self._run("needs_documents", live, verifier, answered_from_memory)
        live = self._run("confirmed", live, verifier, answered_from_documents)
        live = self._run("needs_documents", live, verifier, not_known)
        live = self._run("confirmed", live, verifier, agreed)
        for candidate in live:
            question, needed = candidate.question, self.missing(candidate.seed.kind)
            self._log(candidate, None, Dropped("" if needed else _NOT_NEEDED))
            if needed:
                rank = corpus.depth(question.text, question.docids)
                self.questions.append(question.model_copy(update={"bm25_rank": rank}))

    def _run(
        self,
        stage: Stage,
        live: Sequence[_Candidate],
        engine: Engine,
        step: Callable[[_Candidate], Work[None]],
    ) -> list[_Candidate]:
        """One round for all candidates at once. Those that pass it are returned."""

        def passes(candidate: _Candidate) -> Work[bool]:
            try:
                yield from step(candidate)
            except Dropped as dropped:
                self._log(candidate, stage, dropped)
                return False
            except ModelFailed as failure:
                self.failures.append(str(failure))
                return False
            return True

        passed = drive([*map(passes, live)], engine)
        return [candidate for candidate, ok in zip(live, passed, strict=True) if ok]

    def _distinct(self, live: Sequence[_Candidate]) -> list[_Candidate]:
        distinct: list[_Candidate] = []
        for candidate in live:
            others = (*self.questions, *(earlier.question for earlier in distinct))
            if other := duplicate_of(candidate.question, others):
                self._log(candidate, "distinct", Dropped("it repeats another", other.text))
            else:
                distinct.append(candidate)
        return distinct

    def _log(self, candidate: _Candidate, stage: Stage | None, cause: Dropped) -> None:
        self.attempts.append(
            Attempt(
                kind=candidate.seed.kind,
                seed=candidate.seed.passages[0].docid,
                question=candidate.question.text or cause.question,
                dropped_at=stage,
                why=cause.why,
                detail=cause.detail[:500],
            )
        )


def yields(attempts: Sequence[Attempt]) -> dict[Kind, Yield]:
    """For each kind, how many attempts were left after each stage."""
    found = {}
    for kind in KINDS:
        if tried := [attempt for attempt in attempts if attempt.kind == kind]:
            dropped, left, passed = Counter(a.dropped_at for a in tried), len(tried), {}
            for stage in STAGES:
                passed[stage] = left = left - dropped[stage]
            found[kind] = Yield(
                attempts=len(tried), passed=passed, kept=sum(not a.why for a in tried)
            )
    return found
