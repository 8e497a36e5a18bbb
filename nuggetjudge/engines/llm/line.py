"""What all tasks for one model share: its dialect, the pace, the budget and the bill."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.client import Client
from nuggetjudge.engines.llm.faults import Fault, RequestFailed
from nuggetjudge.engines.llm.pacing import Pacing
from nuggetjudge.engines.llm.request import Dialect, Reply, Request
from nuggetjudge.engines.workers import POLL_SECONDS, check_stop
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.tasks import Usage

Send = Callable[[Mapping[str, Any], int], Reply]


class Line:
    def __init__(
        self,
        name: str,
        client: Client,
        budget: Budget,
        pacing: Pacing,
        spend: Callable[[Usage], None],
        concurrency: int | None,
    ) -> None:
        """`concurrency` is None on a cluster, whose workers have their own places."""
        self.name, self.client, self.budget, self.pacing = name, client, budget, pacing
        self.dialect = client.first_dialect
        self.remote = concurrency is None
        self._spend = spend
        self._places = threading.Semaphore(concurrency or 2**30)
        self._billed = Usage()

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if (price := self.client.price) is not None:
            return input_tokens * price[0] + output_tokens * price[1]
        return None

    def check_price(self) -> None:
        reported = self.client.reports_cost and self._billed.cost is not None
        if self.budget.limit is not None and self.client.price is None and not reported:
            raise InputError(
                f"--max-cost cannot be kept, because the price of {self.name} is unknown",
                fix="Give it with --price IN,OUT, in dollars for a million tokens",
            )

    def request(self, request: Request, dialect: Dialect, send: Send) -> Reply:
        arguments = self.client.arguments(request, dialect)
        limit, sent = self.client.token_limit(request, dialect), request.prompt_tokens
        # Twice the prompt's tokens, since they are only estimated.
        asked = self._most(
            2 * sent, limit if dialect.token_parameter else self.client.output_tokens
        )
        ceiling = self._most(2 * sent, self.client.most_billed_tokens)
        with self._place(), self.budget.reserved(asked, ceiling) as bill:
            self.check_price()
            self.pacing.wait_for_turn(sent + limit)
            self._spend(Usage(calls=1))
            try:
                reply = send(arguments, limit)
            except RequestFailed as failure:
                if failure.fault is Fault.TIMEOUT:
                    bill(asked)  # The model may have finished, and billed, unseen.
                raise
            bill(reply.usage.cost or 0)
            self._billed += reply.usage
        self._spend(reply.usage)
        self.pacing.answered()
        return reply

    def _most(self, input_tokens: int, output_tokens: int) -> float:
        """Without a price, the bills so far bound it: neither side cost more than the whole."""
        if (cost := self.cost(input_tokens, output_tokens)) is not None:
            return cost
        billed = self._billed
        shares = (
            input_tokens / (billed.input_tokens or 1),
            output_tokens / (billed.output_tokens or 1),
        )
        return (billed.cost or 0) * max(shares)

    @contextmanager
    def _place(self) -> Iterator[None]:
        """`--concurrency` holds for all the threads that use this engine together."""
        while not self._places.acquire(timeout=POLL_SECONDS):
            check_stop()
        try:
            yield
        finally:
            self._places.release()
