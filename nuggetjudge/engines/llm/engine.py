"""The LLM engine: chooses how each task is asked, fits it to the context, and has it answered."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from nuggetjudge.engines.base import Solver
from nuggetjudge.engines.cache import VerdictCache
from nuggetjudge.engines.cluster.pool import WorkerLost
from nuggetjudge.engines.llm import agent, prompt, secrets, template, windows
from nuggetjudge.engines.llm.attempts import Attempts, Question, TooLong
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.client import Client
from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.llm.labelling import Labelling
from nuggetjudge.engines.llm.line import Line
from nuggetjudge.engines.llm.pacing import Pacing
from nuggetjudge.engines.llm.request import Reply
from nuggetjudge.options import model_option
from nuggetjudge.options.engine import JudgingOptions
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.records.tasks import (
    Classify,
    Compare,
    Failure,
    Generate,
    Outcome,
    Task,
    Usage,
    Verdict,
)

_TYPICAL_TOKENS_AN_ITEM = 60
_TYPICAL_STEPS, _TYPICAL_TOKENS_FOUND = 3, 400
_FITS_ANY_MODEL = 2048


class LLMEngine(Solver):
    llm = True
    tasks = (Classify, Generate, Compare)

    def __init__(
        self, model: str, options: JudgingOptions, cache: VerdictCache | None, budget: Budget | None
    ) -> None:
        super().__init__(cache, options.progress, options.cluster)
        self.name, self.workers, self.searches = model, options.concurrency, options.agent
        self._options, self._budget = options, budget or Budget(None)
        self._templates = {n: template.read_template(p) for n, p in options.template.items()}
        self._connected: Line | None = None
        self._connecting = threading.Lock()
        if options.api_base:
            secrets.check_address(options.api_base)
            if self.cluster:
                secrets.check_shareable(options.api_base)
        if self.cluster and any(model_option.hidden_values(options.model_option)):
            raise secrets.unshareable("--model-option")
        self._endpoint = secrets.endpoint(model, options.api_base)
        self._parameters = model_option.signature(options.model_option)

    @property
    def _line(self) -> Line:
        """Made on first need, so that a run with everything in the cache never imports litellm."""
        with self._connecting:
            if self._connected is None:
                options = self._options
                client = Client(
                    self.name,
                    options.api_base,
                    timeout=options.timeout,
                    context_tokens=options.context_tokens,
                    price=options.price,
                    options=options.model_option,
                )
                pacing = Pacing(options.requests_per_minute, options.tokens_per_minute)
                places = None if self.cluster else self.workers
                self._connected = Line(self.name, client, self._budget, pacing, self.spend, places)
            return self._connected

    def signature(self, rubric: Rubric) -> dict[str, str]:
        options = self._options
        fields = {"model": self.name, "prompt": prompt.VERSION, **self._parameters}
        if options.context_tokens:
            fields["context"] = str(options.context_tokens)
        if chosen := self._templates.get(rubric.name):
            leaderboard = {"leaderboard": chosen.leaderboard} if chosen.leaderboard else {}
            return fields | {"prompt": f"template-{chosen.hash}"} | leaderboard
        if options.graded:
            fields["graded"] = "1"
        if options.agent:
            fields |= {"agent": agent.VERSION, "steps": str(options.agent_steps)}
        return fields

    def identity(self, rubric: Rubric) -> dict[str, str]:
        return self.signature(rubric) | {"endpoint": self._endpoint}

    @property
    def flags(self) -> list[str]:
        options, flags = self._options, super().flags
        flags += ["--api-base", self._endpoint] * bool(options.api_base)
        flags += ["--context-tokens", str(options.context_tokens)] * bool(options.context_tokens)
        for name, value in model_option.public(options.model_option).items():
            flags += ["--model-option", f"{name}={json.dumps(value)}"]
        for name, path in options.template.items():
            flags += ["--template", f"{name}={path}"]
        flags += ["--agent", "--agent-steps", str(options.agent_steps)] * options.agent
        return flags + ["--graded"] * options.graded

    def check(self, rubric: Rubric, warnings: Warnings) -> None:
        if chosen := self._templates.get(rubric.name):
            template.check_labels(chosen, rubric, str(self._options.template[rubric.name]))
        elif self._templates:
            warnings.add(
                f"--template is given for {', '.join(self._templates)}, so {rubric.name} is asked "
                "with the built-in prompt."
            )

    def trained_on(self, rubric: Rubric) -> frozenset[str]:
        return frozenset(example.topic for example in rubric.examples if example.topic)

    def prepare(self) -> None:
        self._line.check_price()

    def context_needed(self, task: Task) -> int | None:
        """The context that a task needs in one piece, if the model is known to have less."""
        # A quarter is held back, since tokens are only estimated.
        needed = prompt.prompt_tokens(task) * 4 // 3 + prompt.reply_tokens(task)
        context = self._options.context_tokens
        if not context and needed > _FITS_ANY_MODEL:
            context = self._line.client.context_tokens
        return needed if context and needed > context else None

    def expected_usage(self, tasks: Sequence[Task]) -> Usage:
        line, sent, received, calls = self._line, 0, 0, 0
        for part in (part for task in tasks for part in self._calls(task)):
            question = self._question(part)
            steps = 1
            if isinstance(question, agent.Agent) and not question.has_seen_all:
                steps = min(_TYPICAL_STEPS, question.steps_left + 1)
            found = (steps - 1) * len(part.items) * _TYPICAL_TOKENS_FOUND
            calls += steps
            sent += steps * question.request(line.dialect, None).prompt_tokens + found
            received += _TYPICAL_TOKENS_AN_ITEM * prompt.expected_entries(part)
        received += calls * line.client.typical_thinking
        cost = line.cost(sent, received)
        return Usage(calls=calls, input_tokens=sent, output_tokens=received, cost=cost)

    def solve(self, task: Task) -> Outcome:
        parts, templated = self._calls(task), task.rubric.name in self._templates
        if templated and len(parts) > 1:
            return tuple(result for part in parts for result in self.settle(part))
        # Some servers cut a long prompt without a word, so what may not fit is never sent.
        in_one_piece = templated or not (windows.allowed(task) or self._by_agent(task))
        if in_one_piece and (needed := self.context_needed(task)):
            return self._in_smaller_parts(task, f"too long for the model: about {needed:,} tokens")
        if len(parts) > 1 and not isinstance(task, Compare):
            pieces = [part for part in parts if not isinstance(part, Compare)]
            return windows.joined(task, pieces, self.settle)
        try:
            return self._ask(task)
        except TooLong as error:
            return self._in_smaller_parts(task, f"too long for the model: {error}")

    def _calls(self, task: Task) -> Sequence[Task]:
        if chosen := self._templates.get(task.rubric.name):
            template.check_fields(chosen, task, str(self._options.template[task.rubric.name]))
            return template.calls_of(chosen, task)
        if not windows.allowed(task) or self._by_agent(task):
            return [task]
        return windows.fitted(task, self._line.client.context_tokens)

    def _by_agent(self, task: Task) -> bool:
        return self.searches and isinstance(task, Classify) and bool(task.text)

    def _question(self, task: Task) -> Question:
        if chosen := self._templates.get(task.rubric.name):
            return template.Templated(chosen, task)
        if isinstance(task, Classify) and self._by_agent(task):
            stored = self.cache.get(f"{self.key(task)}-steps") if self.cache else None
            steps = [step.steps for step in stored or () if step]
            context, bare = (
                self._line.client.context_tokens,
                task.model_copy(update={"material": ()}),
            )
            room = windows.room_for_text(bare, context) if context else None
            return agent.Agent(task, self._options.agent_steps, self._options.graded, steps, room)
        return Labelling(task, self._options.graded)

    def _ask(self, task: Task) -> Outcome:
        question = self._question(task)
        send = (
            partial(self._send_from_worker, task.rubric) if self.cluster else self._line.client.send
        )
        failure = Attempts(self._line, question, send).run()
        while isinstance(question, agent.Agent) and not (failure or question.verdicts):
            if self.cache:  # A step is paid for, so a killed run must not take it again.
                steps = [Verdict(label="", steps=tuple(step)) for step in question.steps]
                self.cache.put(f"{self.key(task)}-steps", steps)
            question.done = False
            failure = Attempts(self._line, question, send).run()
        found = {i: v.model_copy(update={"rater": self.name}) for i, v in question.verdicts.items()}
        if failure is None:
            return tuple(found[index] for index in sorted(found))
        size = 1 if isinstance(task, Generate) else len(task.items)
        return tuple(found.get(index, failure) for index in range(size))

    def _in_smaller_parts(self, task: Task, problem: str) -> Outcome:
        """Windows of the text while it is long, and then halves of the items."""
        if isinstance(task, Compare) or task.rubric.name in self._templates:
            return self._failed(task, problem)
        if windows.allowed(task) and len(task.text) > windows.SMALLEST and not self._by_agent(task):
            return windows.joined(task, windows.split(task, len(task.text) * 3 // 5), self.settle)
        if len(task.items) == 1 or isinstance(task, Generate):
            return self._failed(task, problem)
        middle = len(task.items) // 2
        halves = task.about(task.items[:middle]), task.about(task.items[middle:])
        return tuple(result for half in halves for result in self.settle(half))

    def _failed(self, task: Task, reason: str) -> Outcome:
        size = 1 if isinstance(task, Generate) else len(task.items)
        return (Failure(rater=self.name, reason=reason),) * size

    def recipe(self) -> Callable[[], Solver]:
        """A worker only sends, so it needs neither templates nor limits."""
        options = self._options.replace(cluster=None, template=None, panel=None)
        return partial(_Sender, self.name, options)

    def solve_on_cluster(self, task: Task) -> Outcome:
        """Only single requests go to workers, so that retries and the budget have one keeper."""
        return self.solve(task)

    def _send_from_worker(self, rubric: Rubric, arguments: Mapping[str, Any], limit: int) -> Reply:
        try:
            result = self.on_worker("send", rubric, arguments, limit)
        except WorkerLost as lost:  # As after a timeout, the model may have billed unseen.
            raise RequestFailed(Fault.TIMEOUT, str(lost)) from None
        if isinstance(result, Reply):
            return result
        raise result

    def worker_identity(self, rubric: Rubric) -> dict[str, str]:
        return {"endpoint": self._endpoint}


class _Sender(LLMEngine):
    """On a cluster's worker, which reads the key from its own environment."""

    def __init__(self, model: str, options: JudgingOptions) -> None:
        super().__init__(model, options, None, None)

    def send(self, arguments: Mapping[str, Any], limit: int) -> Reply | RequestFailed:
        try:
            reply = self._line.client.send(arguments, limit)
        except RequestFailed as failure:
            return failure
        # A reply that is no JSON may repeat the key, which must not reach the scheduler.
        return reply if "{" in reply.text else replace(reply, text=secrets.redact(reply.text))
