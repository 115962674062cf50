"""Two contexts with the very same texts may give their candidates different ids."""

from annotation.core import Json
from ranking.domain.types import Content


def for_copy(said: Json, source: Content, target: Content) -> Json:
    """An answer, a final label or a layout, under the ids that `target` has in the same places."""
    pairs = zip(source["candidates"], target["candidates"], strict=False)
    ids = {ours["id"]: theirs["id"] for ours, theirs in pairs}
    by_id = {
        name: {ids[key]: value for key, value in part.items() if key in ids}
        for name, part in said.items()
        if isinstance(part, dict)
    }
    return said | by_id | ({"order": [ids.get(key, key) for key in said["order"]]} if "order" in said else {})
