"""Hard candidates for the contexts of chat logs. A random reply is too easy to tell from the real one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from annotation.core import Json
from annotation.core.batches import batched
from annotation.core.options import option
from annotation.core.problems import gettext_noop as _
from annotation.core.splits import TRAIN
from annotation.core.text import normalise
from annotation.files.formats import Losses
from annotation.files.made_ids import given_name
from annotation.kinds.formats import Offer
from ranking.domain.types import (
    Content,
    Prediction,
)

FORMATS = ("log", "dialogues", "line")

_SHORTLISTED_FOR_EACH = 4


@dataclass(frozen=True)
class Settings:
    contexts: int = option(
        2000, _("Contexts"), help=_("At most this many new contexts, drawn at random."), low=1, high=20_000
    )
    candidates: int = option(10, _("Candidates"), help=_("The real reply is one of them."), low=2, high=50)
    use_ranker: bool = option(
        True,
        _("Let the newest ranker choose half"),
        help=_("For training items only, so that no model shapes its own test."),
    )
    seed: int = option(0, _("Seed"), low=0, high=2**31 - 1)


def offer(content: Content) -> Offer:
    return Offer(content["context"][-1]["text"], content["candidates"][0]["text"])


def shortlists(records: Sequence[Json], pool: Sequence[Offer], settings: Settings) -> Iterator[Json]:
    """The utterances that resemble the last turn, or that once answered its like, best first."""
    import numpy as np  # these are slow to load, and the pages only ask for the settings
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [_bare(each.text) for each in pool]
    exchanges = [f"{normalise(each.prompt)}\n{normalise(each.text)}" for each in pool]
    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, dtype=np.float32)
    index = vectoriser.fit_transform(exchanges).T.tocsr()
    wanted = _SHORTLISTED_FOR_EACH * (settings.candidates - 1)

    def fitting(record: Json, order: Iterable[int]) -> Iterator[str]:
        taken = {_bare(part["text"]) for part in [*record["context"], *record["candidates"]]}
        # A pool knows the dialogue by the name that it had before it got an id of its own.
        own = {record["group"], given_name(record["group"])}
        for place in order:
            each = pool[place]
            # What was said in a dev or test dialogue must not reach a model through a training item.
            is_allowed = each.for_training or record["split"] != TRAIN
            if is_allowed and each.group not in own and texts[place] not in taken:
                taken.add(texts[place])
                yield each.text

    for batch in batched(records, 100):
        queries = vectoriser.transform([normalise(record["context"][-1]["text"]) for record in batch])
        for record, likeness in zip(batch, (queries @ index).toarray(), strict=True):
            found = islice(fitting(record, np.argsort(-likeness, kind="stable")), wanted)
            more = [{"id": f"m{number}", "text": text} for number, text in enumerate(found)]
            yield record | {"candidates": [*record["candidates"], *more]}


def _bare(text: str) -> str:
    """Replies that differ only in punctuation are not worth grading twice."""
    return re.sub(r"\W", "", normalise(text)) or text


def choose(shortlist: Json, prediction: Prediction | None, settings: Settings, losses: Losses) -> Json:
    real, *found = map(dict, shortlist["candidates"])
    if system := real.pop("system", None):  # mined replies are no systems to compare it with
        real["meta"] = {"system": system}
    wanted = settings.candidates - 1
    retrieved = found[: wanted // 2 if prediction else wanted]
    ranked = []
    if prediction:
        ranked = sorted(found[len(retrieved) :], key=lambda each: -prediction["scores"][each["id"]])
        ranked = ranked[: wanted - len(retrieved)]
    losses[_("Contexts with fewer candidates than asked, as the pool is small: {count}.")] += (
        len(found) < wanted
    )
    mined = [each | {"id": f"r{number}"} for number, each in enumerate([*retrieved, *ranked], start=1)]
    sources = {
        each["id"]: "ranker" if place >= len(retrieved) else "retrieval" for place, each in enumerate(mined)
    }
    return shortlist | {
        "candidates": [real, *mined],
        "meta": (shortlist.get("meta") or {}) | {"mined": sources},
    }
