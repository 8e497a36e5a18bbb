"""An LLM reads both answers whole, in both orders."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from nuggetjudge.battles.referee import Referee, RubricFiles
from nuggetjudge.data.io.files import read_text
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.llm.client import Client
from nuggetjudge.engines.llm.prompt import prompt_tokens, reply_tokens
from nuggetjudge.judges.pairwise import PAIRWISE, Match
from nuggetjudge.options.engine import EngineOptions
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import NO_TEMPERATURE, Judgment
from nuggetjudge.records.tasks import Usage
from nuggetjudge.rubrics import builtin_rubric, parse_rubric
from nuggetjudge.scoring.ask import ask, estimate

_FITS_ANY_MODEL, _ASSUMED_CONTEXT = 2048, 8192


class ByReading(Referee):
    def __init__(
        self,
        inputs: Inputs,
        engine: Engine,
        rubrics: RubricFiles,
        options: EngineOptions,
        warnings: Warnings,
    ) -> None:
        super().__init__(inputs, engine, warnings)
        if options.cascade is not None or options.head:
            problem = "--cascade and --head do not apply where an LLM compares two answers"
            raise InputError(problem, fix="Leave them out")
        self.options = options
        self.rubric = builtin_rubric(PAIRWISE)
        if path := rubrics.get(PAIRWISE):
            self.rubric = parse_rubric(read_text(Path(path), warnings), str(path))
        if unused := rubrics.keys() - {PAIRWISE}:
            warnings.add(f"An LLM compares whole answers, so no rubric for {some(unused)} is used.")
        self.decided_by = f"{engine.name}, which reads each pair in both orders"
        self.topics = self._topics()

    def _topics(self) -> tuple[str, ...]:
        answered: dict[str, set[str]] = defaultdict(set)
        for answer in self.inputs.answers:
            answered[answer.topic].add(" ".join(self.inputs.query(answer).split()))
        wanted = set(self.inputs.topics or answered)
        if not wanted & answered.keys():
            problem = f"no topic id of the answers ({some(answered)}) is in --topics"
            raise InputError(f"{problem} ({some(wanted)})", fix="Use the same ids in both")
        queries = {topic: answered[topic] - {""} for topic in wanted & answered.keys()}
        for topics, problem in (
            (answered.keys() - wanted, "not in --topics, and left out"),
            (
                [t for t, asked in queries.items() if not asked],
                "judged without a question (--topics)",
            ),
            (
                [t for t, asked in queries.items() if len(asked) > 1],
                "whose question the runs word differently (--topics settles it)",
            ),
        ):
            if topics:
                self.warnings.add(f"{count(len(topics), 'topic')} {problem}: {some(topics)}.")
        return tuple(sorted(wanted))

    def _too_long(self, matches: Sequence[Match]) -> dict[tuple[str, str, str], str]:
        """Some servers cut a long prompt without a word, so what may not fit is never sent."""
        tasks = ((match, match.tasks(self.rubric)[0]) for match in matches)
        # A quarter is held back, as the engine does, since tokens are only estimated.
        needs = [
            (match, prompt_tokens(task) * 4 // 3 + reply_tokens(task)) for match, task in tasks
        ]
        context = self.options.context_tokens
        if not context and any(needed > _FITS_ANY_MODEL for _, needed in needs):
            address = self.options.api_base
            client = Client(self.engine.name, address, timeout=1, context_tokens=None, price=None)
            context = client.context_tokens or _ASSUMED_CONTEXT
        over = [(match, needed) for match, needed in needs if context and needed > context]
        if over:
            self.warnings.add(
                f"{count(len(over), 'pair')} too long for a context of {context:,} tokens, and not "
                f"judged. If the model allows it, give --context-tokens {max(n for _, n in over)}."
            )
        return {_place(match): f"too long for the model: about {n:,} tokens" for match, n in over}

    def estimate(self, matches: Sequence[Match]) -> Usage:
        refused = self._too_long(matches)
        work = [match.ask(self.rubric) for match in matches if _place(match) not in refused]
        return estimate(work, self.engine)

    def decide(self, matches: Sequence[Match]) -> list[Judgment]:
        refused = self._too_long(matches)
        work = [match.ask(self.rubric) for match in matches if _place(match) not in refused]
        return ask(work, self.engine) + [
            blank.unjudged("failed", reason, rater=self.engine.name)
            for match in matches
            if (reason := refused.get(_place(match)))
            for blank in match.blanks()
        ]

    def fields(self, judgments: Sequence[Judgment]) -> dict[str, str]:
        fields = self.engine.signature(self.rubric)
        if any(NO_TEMPERATURE in judgment.flags for judgment in judgments):
            fields["temperature"] = "default"
        questions = {(answer.topic, self.inputs.query(answer)) for answer in self.inputs.answers}
        asked = sorted(pair for pair in questions if pair[1] and pair[0] in self.topics)
        return fields | {"rubric": self.rubric.hash, "refs": digest(asked, 8)}


def _place(match: Match) -> tuple[str, str, str]:
    return match.answer.topic, match.answer.run, match.other.run
