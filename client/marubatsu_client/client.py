"""A server, as one account sees it."""

import os
from typing import Any, Literal, Self

import httpx2

from marubatsu_client.connection import Connection
from marubatsu_client.project import Project
from marubatsu_client.results import Rows

_API = "/api/v1"


class Client:
    """`url` and `token` are by default those in MARUBATSU_URL and MARUBATSU_TOKEN.

    `language` is that of the server's messages: `en` or `ja`. Further options, such as `verify`, are
    those of `httpx2.Client`.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        language: str = "en",
        progress: bool = True,
        retries: int = 4,
        timeout: float = 300,
        **options: Any,
    ) -> None:
        self.url = (url or os.environ.get("MARUBATSU_URL", "")).strip().rstrip("/").removesuffix(_API)
        token = (token or os.environ.get("MARUBATSU_TOKEN", "")).strip()
        if not self.url.startswith(("http://", "https://")):
            raise ValueError("Give the server's address, with http:// or https://, or set MARUBATSU_URL.")
        if not (token and token.isascii() and token.isprintable()):
            raise ValueError(f"Give a token, or set MARUBATSU_TOKEN. You can make one at {self.url}/tokens/")
        headers = {
            "Authorization": f"Token {token}",
            "Accept-Language": language,
            **options.pop("headers", {}),
        }
        limits = httpx2.Timeout(timeout, connect=min(timeout, 10))
        # A kept connection that the server has just closed would fail a request that cannot be repeated.
        options.setdefault("limits", httpx2.Limits(keepalive_expiry=1))
        http = httpx2.Client(base_url=f"{self.url}{_API}/", headers=headers, timeout=limits, **options)
        self._connection = Connection(http, retries, progress)

    def project(self, slug: str, kind: Literal["nlu", "ranking"] | None = None) -> Project:
        """The project of that short name. One that does not exist is created by its first `add`.

        With a `kind` it is created at once.
        """
        return Project(self._connection, slug, kind)

    def projects(self) -> Rows:
        """Those that you belong to."""
        return Rows(self._connection.pages("projects/"))

    def request(self, method: str, path: str, **content: Any) -> Any:
        """Any operation of the API, by its address below /api/v1/. It takes `params`, `json` and `files`."""
        if httpx2.URL(path).is_absolute_url:
            raise ValueError("Give an address below /api/v1/, such as projects/bot/overview/.")
        return self._connection.request(method.upper(), path.removeprefix(_API), **content)

    def close(self) -> None:
        self._connection.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self.url!r})"
