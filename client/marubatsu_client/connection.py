"""Requests to the API, and which of them may be sent again."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import IO, Any

import httpx2
from tqdm import tqdm

from marubatsu_client.errors import MarubatsuError, NotFound, Refused, Unreachable

Json = dict[str, Any]

_PAGE_SIZE = 500
_FIRST_PAUSE = 0.5
_PASSING = {429, 502, 503, 504}
_NOTHING_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_DOUBT = " The server may have got the request: check before you repeat it."


class Connection:
    def __init__(self, http: httpx2.Client, retries: int, progress: bool) -> None:
        self.http, self.retries, self.progress = http, retries, progress

    def request(self, method: str, path: str, *, only_reads: bool = False, **content: Any) -> Any:
        """The reply's JSON. `only_reads` marks a POST that changes nothing."""
        response = self._send(method, path, only_reads or method == "GET", None, content)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise MarubatsuError(f"{response.url} does not answer as a marubatsu server does.") from None

    def get(self, path: str, **query: Any) -> Any:
        return self.request("GET", path, params=given(query))

    def post(self, path: str, **body: Any) -> Any:
        return self.request("POST", path, json=given(body))

    def download(self, path: str, file: IO[bytes]) -> None:
        self._send("GET", path, True, file, {})
        file.seek(0)

    def pages(self, path: str, limit: int | None = None, **query: Any) -> Iterator[Json]:
        """The rows of a list, each once, though new ones may push them onto the next page meanwhile."""
        size, seen = min(limit or _PAGE_SIZE, _PAGE_SIZE), set[int]()
        with self.bar("Reading", unit=" rows") as bar:
            for number in count(1):  # not by its `next`, which a proxy may give the wrong host
                page = self.get(path, **query, page=number, page_size=size)
                bar.total = page["count"] if limit is None else min(limit, page["count"])
                for row in page["results"]:
                    if len(seen) == limit:
                        return
                    if (key := hash(str(row.get("id", row)))) not in seen:
                        seen.add(key)
                        bar.update()
                        yield row
                if not page["next"] or len(seen) == limit:
                    return

    @contextmanager
    def bar(self, title: str, **options: Any) -> Iterator[Any]:
        """It shows only if the work takes a while. As text, it needs no notebook extension."""
        with tqdm(desc=title, disable=not self.progress, delay=1, leave=False, miniters=0, **options) as bar:
            yield bar

    def _send(
        self, method: str, path: str, is_safe: bool, file: IO[bytes] | None, content: Json
    ) -> httpx2.Response:
        """A request that changes something is sent again only if it never left."""
        attempt = 0
        while True:
            may_retry = attempt < self.retries
            try:
                response = self._exchange(self.http.build_request(method, path, **content), file)
            except httpx2.TransportError as error:
                is_harmless = is_safe or isinstance(error, _NOTHING_SENT)
                if not (may_retry and is_harmless):
                    doubt = "" if is_harmless else _DOUBT
                    cause = str(error).rstrip(".") or type(error).__name__
                    raise Unreachable(f"No reply from {self.http.base_url} ({cause}).{doubt}") from None
            else:
                if response.is_success:
                    return response
                if not (may_retry and is_safe and response.status_code in _PASSING):
                    raise _refusal(response, is_safe)
            time.sleep(_FIRST_PAUSE * 2**attempt)
            attempt += 1

    def _exchange(self, request: httpx2.Request, file: IO[bytes] | None) -> httpx2.Response:
        with closing(self.http.send(request, stream=True)) as response:
            if file is None or not response.is_success:
                response.read()
                return response
            file.seek(0)
            file.truncate()
            size = int(response.headers.get("Content-Length", 0)) or None
            with self.bar("Downloading", total=size, unit="B", unit_scale=True) as bar:
                for chunk in response.iter_bytes():
                    bar.update(file.write(chunk))
            return response


def given(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _refusal(response: httpx2.Response, is_safe: bool) -> Refused:
    status = response.status_code
    try:
        said = response.json()
        detail, place = (
            said["detail"],
            {name: said[name] for name in ("field", "file", "line") if name in said},
        )
    except (ValueError, KeyError, TypeError):  # from a proxy, or from another program
        moved = f" It points to {response.headers['Location']}." if response.has_redirect_location else ""
        doubt = _DOUBT if response.is_server_error and not is_safe else ""
        return Refused(f"{response.url} answered {status} {response.reason_phrase}.{moved}{doubt}", status)
    return (NotFound if status == 404 else Refused)(str(detail), status, **place)
