"""The job that asks a language model. Each answer is stored as it comes, so none is paid for twice."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from itertools import islice
from typing import TYPE_CHECKING

from django.utils import timezone

from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.jobs import queueing
from annotation.jobs.attempts import Progress, Stopped
from annotation.jobs.declaring import Task
from annotation.jobs.models import DEFAULT, Job, State
from annotation.privacy.screening import choices_of
from ranking.judges import storing
from ranking.judges.llm import prompts
from ranking.judges.llm.endpoints import Endpoint, find_endpoint
from ranking.judges.llm.planning import Place, plan_for
from ranking.judges.models import Judge
from ranking.judges.orders import Order, Outcome, outcome
from ranking.judges.reading import Said, digests, find_judge
from ranking.judges.storing import Judged

if TYPE_CHECKING:
    from ranking.judges.llm.client import Answer

MOST_UNREAD_IN_A_ROW = 20
UNREAD_KEPT = 300  # characters

_ONE_AT_A_TIME = threading.Lock()


def ask_all(job: Job, order: Order, progress: Progress) -> Outcome:
    with _thread_to_spare(job):
        judge = find_judge(job.project, order["name"])
        endpoint = find_endpoint(judge.endpoint)
        if endpoint.settings.model != judge.model:
            raise Problem("The endpoint “{name}” now has another model.", name=endpoint.name)
        progress.begin(_("Judging"))
        plan = plan_for(judge)
        storing.teach(judge, plan.taught)
        storing.store(judge, plan.to_copy)
        try:
            _Asking(judge, plan.to_ask, progress).run(endpoint)
        except Problem as problem:
            problem.advice = Problem("The grades so far are kept, and judging again goes on from there.")
            raise
        return outcome(judge)


LLM_TASK = Task("judge-llm", DEFAULT, ask_all)


@contextmanager
def _thread_to_spare(job: Job) -> Iterator[None]:
    """Judging takes hours, so it gets only one of a worker's threads. The sweep sends the others again."""
    if not _ONE_AT_A_TIME.acquire(blocking=job.foreground):
        wanted = queueing.attempt_of(job).filter(cancel_requested=False)
        wanted.update(state=State.QUEUED, started_at=None, touched_at=timezone.now())
        raise Stopped
    try:
        yield
    finally:
        _ONE_AT_A_TIME.release()


class _Asking:
    """Only the requests go in other threads. The database is read and written in this one."""

    def __init__(self, judge: Judge, to_ask: Mapping[str, Sequence[Place]], progress: Progress) -> None:
        self.judge, self.to_ask, self.progress = judge, to_ask, progress
        self.sent: dict[Future[Answer | None], str] = {}
        self.done = self.unread_in_a_row = 0
        self.last_unread = ""

    def run(self, endpoint: Endpoint) -> None:
        from ranking.judges.llm.client import Client  # slow to import, and few processes get here

        requests, parallel = self._requests(), endpoint.settings.parallel
        with closing(Client(endpoint)) as client, ThreadPoolExecutor(parallel) as pool:
            try:
                while True:
                    self._check()
                    for digest, messages in islice(requests, parallel - len(self.sent)):
                        self.sent[pool.submit(client.ask, messages)] = digest
                    if not self.sent:
                        return
                    for answered in wait(self.sent, timeout=0.5, return_when=FIRST_COMPLETED).done:
                        self._keep(answered)
            finally:
                client.stop()
                for under_way in list(self.sent):  # these are paid for too
                    if not under_way.exception():
                        self._keep(under_way)

    def _check(self) -> None:
        self.progress.report(fraction=self.done / max(len(self.to_ask), 1))
        if self.unread_in_a_row >= MOST_UNREAD_IN_A_ROW:
            raise Problem(
                "Judging stopped, since {count} answers in a row held no grade. The last was: “{answer}”.",
                count=self.unread_in_a_row,
                answer=self.last_unread,
            )

    def _requests(self) -> Iterator[tuple[str, list[prompts.Message]]]:
        """Each is written just before it leaves, so what was masked or withdrawn meanwhile stays here."""
        project = self.judge.project
        for digest, places in self.to_ask.items():
            for pk, key in places:
                item = prompts.sendable(project).filter(pk=pk).first()
                if item and digests(item).get(key) == digest:
                    choices = choices_of(project)
                    opening = prompts.opening(project, self.judge.llm_prompt, choices)
                    yield digest, [*opening, prompts.question(item, key, choices)]
                    break

    def _keep(self, request: "Future[Answer | None]") -> None:
        digest = self.sent[request]
        if answer := request.result():
            grade = prompts.read_grade(answer.text) if answer.is_the_models else ""
            said = Said(grade, unread="" if grade else answer.text[:UNREAD_KEPT])
            storing.store(self.judge, [Judged(*place, digest, said) for place in self.to_ask[digest]])
            self.done += 1
            self.unread_in_a_row = 0 if grade else self.unread_in_a_row + 1
            self.last_unread = said.unread
        del self.sent[request]
