"""The endpoints that the operator has named. No page, request or command can add one."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import BaseModel, Field, HttpUrl, Json, JsonValue, ValidationError, field_validator

from annotation.core.problems import Problem, storable

_PREFIX = "MARUBATSU_LLM_"


class Variables(BaseModel):
    """Each field is the variable MARUBATSU_LLM_NAME_FIELD."""

    url: HttpUrl
    model: str
    key: str = Field("", pattern=r"^[!-~]*$", repr=False)
    per_minute: float = Field(0, ge=0, allow_inf_nan=False)
    parallel: int = Field(1, ge=1, le=64)
    timeout: float = Field(120, gt=0, le=3600)
    proxy: HttpUrl | None = Field(None, repr=False)
    options: Json[dict[str, JsonValue]] = {"temperature": 0, "max_tokens": 16}

    @field_validator("url")
    @classmethod
    def _holds_no_secret(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password or url.query:
            raise ValueError("an address takes no user, password or query")
        return url


@dataclass(frozen=True)
class Endpoint:
    name: str
    settings: Variables = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(str(self.settings.url)).netloc


def endpoint_names() -> list[str]:
    urls = [name for name, value in settings.LLM_SECRETS.items() if name.endswith("_URL") and value.strip()]
    return sorted(name.removeprefix(_PREFIX).removesuffix("_URL").lower() for name in urls)


def find_endpoint(name: str) -> Endpoint:
    name = name.lower().replace("-", "_")
    if name not in endpoint_names():
        # What was typed is not repeated, since it may be an address with a key in it.
        raise Problem(
            "No endpoint has this name. The operator names them, in MARUBATSU_LLM_NAME_URL. "
            "There are: {known}.",
            known=", ".join(endpoint_names()) or "—",
        )
    stem = f"{_PREFIX}{name.upper()}_"
    given = {
        each: settings.LLM_SECRETS.get(stem + each.upper(), "").strip() for each in Variables.model_fields
    }
    try:
        return Endpoint(name, Variables.model_validate({each: text for each, text in given.items() if text}))
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(
            "The operator must correct {variable} ({reason}).",
            variable=stem + str(first["loc"][0]).upper(),
            reason=storable(first["msg"]),
        ) from None
