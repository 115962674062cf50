"""Asking an endpoint. The `openai` package does the HTTP, the retries and the waiting for Retry-After.

By default it also takes an address, keys and headers from OPENAI_* variables, uses the environment's proxy
and follows redirects. All of that is turned off here.
"""

import threading
import time
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from annotation.core.problems import Problem, storable
from ranking.judges.llm.endpoints import Endpoint
from ranking.judges.llm.prompts import Message

RETRIES = 5
_ABOUT_ONE_REQUEST = (400, 413, 422)  # too long for the model, or filtered
_KEPT_HEADERS = ("host", "accept", "accept-encoding", "content-length", "content-type", "user-agent")


class Answer(NamedTuple):
    text: str
    is_the_models: bool
    """Otherwise it is the server's reason for giving none."""


class Withheld(openai.OpenAIError):
    """The client was stopped before this request left."""


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]


class Client:
    """Threads may share it, and then share its rate limit."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._name, self._settings = endpoint.name, endpoint.settings
        self._stopped, self._turn = threading.Event(), threading.Lock()
        self._next_slot = self._held_until = 0.0
        http = httpx2.Client(
            trust_env=False,
            proxy=str(self._settings.proxy) if self._settings.proxy else None,
            follow_redirects=False,
            event_hooks={"request": [self._wait_for_turn, self._sign]},
        )
        self._api = openai.OpenAI(
            base_url=str(self._settings.url),
            api_key="unused",  # `_sign` adds the real one, so the package has none to log
            http_client=http,
            timeout=httpx2.Timeout(self._settings.timeout, connect=10),
            max_retries=RETRIES,
            on_retry=lambda retry: self._hold(retry.planned_delay),
        )

    def stop(self) -> None:
        """Send nothing more. Requests that have left still get their answers."""
        self._stopped.set()

    def close(self) -> None:
        self._api.close()

    def ask(self, messages: Sequence[Message]) -> Answer | None:
        """None if it was stopped first. A fault that the next request would meet too is a `Problem`."""
        body = {**self._settings.options, "model": self._settings.model, "messages": messages}
        try:  # the reply is read here, since the package would let any shape pass for a completion
            reply = self._api.post("/chat/completions", body=body, cast_to=httpx2.Response)
        except Withheld:
            return None
        except openai.APIStatusError as error:
            if error.status_code in _ABOUT_ONE_REQUEST:
                return Answer(f"HTTP {error.status_code} {self._without_key(error.response.text)}", False)
            raise self._refusal(error.status_code) from None
        except openai.APIConnectionError:
            raise Problem("The endpoint “{name}” does not answer.", name=self._name) from None
        try:
            content = _Completion.model_validate_json(reply.text).choices[0].message.content
        except ValidationError:
            return Answer(self._without_key(reply.text), False)
        return Answer(self._without_key(content or ""), True)

    def _refusal(self, status: int) -> Problem:
        """Never with the server's own words, which may quote a part of the key."""
        facts = {"name": self._name, "status": status}
        if status in (401, 403):
            return Problem(
                "The endpoint “{name}” refused its key (HTTP {status}). Tell the operator.", **facts
            )
        if status == 429:
            return Problem("The endpoint “{name}” has reached its rate limit or its quota.", name=self._name)
        if status < 500:
            return Problem(
                "The endpoint “{name}” answered HTTP {status}. Its address or model may be wrong.",
                **facts,
            )
        return Problem("The endpoint “{name}” keeps failing (HTTP {status}).", **facts)

    def _without_key(self, text: str) -> str:
        return storable(text.replace(self._settings.key, "…") if self._settings.key else text)

    def _hold(self, seconds: float) -> None:
        """When one request is told to wait, all do."""
        self._held_until = max(self._held_until, time.monotonic() + seconds)

    def _wait_for_turn(self, request: httpx2.Request) -> None:
        with self._turn:
            while not self._stopped.is_set():
                if (wait := max(self._next_slot, self._held_until) - time.monotonic()) <= 0:
                    if self._settings.per_minute:
                        self._next_slot = time.monotonic() + 60 / self._settings.per_minute
                    return
                self._stopped.wait(wait)
            raise Withheld

    def _sign(self, request: httpx2.Request) -> None:
        for name in set(request.headers) - set(_KEPT_HEADERS):
            del request.headers[name]
        if self._settings.key:
            request.headers["Authorization"] = f"Bearer {self._settings.key}"
