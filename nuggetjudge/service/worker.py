"""Score the waiting submissions, one at a time, each until every judgment has succeeded."""

import threading

from nuggetjudge.records.errors import NuggetJudgeError
from nuggetjudge.service.contest import Contest
from nuggetjudge.service.messages import log
from nuggetjudge.service.store import Store, Submission

_POLL_SECONDS = 0.5


class Worker(threading.Thread):
    """A daemon: the process may end at any moment, since a result is one transaction."""

    def __init__(self, contest: Contest, store: Store) -> None:
        super().__init__(daemon=True)
        self.contest, self.store = contest, store
        self.wake = threading.Event()

    def run(self) -> None:
        last_problem = ""
        while True:
            self.wake.clear()
            try:
                while self._score_next():
                    last_problem = ""
            except Exception as error:  # A full disk, say. The queue must outlive it.
                if last_problem != (last_problem := str(error)):
                    log.error("The queue is held up: %s", error)
            self.wake.wait(_POLL_SECONDS)

    def _score_next(self) -> bool:
        with self.store.turn_to_score() as ours:
            if submission := self.store.next_due() if ours else None:
                self._score(submission)
        return submission is not None

    def _score(self, submission: Submission) -> None:
        name = f"{submission.id} ({submission.team}, {submission.run})"
        self.store.begin(submission, self.contest.benchmark)
        try:
            body = self.store.body(submission)
            self.store.finish(
                submission, *self.contest.score(body, submission.run, submission.stage)
            )
        except Exception as error:
            problem = str(error) if isinstance(error, NuggetJudgeError) else repr(error)
            wait = self.store.postpone(submission, problem)
            log.warning("%s is tried again in %d s: %s", name, wait, problem)
        else:
            log.info("Scored %s on %s topics.", name, submission.stage)
