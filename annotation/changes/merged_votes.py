"""What a label merge keeps about a vote lies with the vote's item, so it must follow the vote to a copy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annotation.changes.models import Kept
from annotation.core.batches import batched

MERGE = "merge-labels"


class Place(NamedTuple):
    item: int
    seat: int


def follow_votes(places: Mapping[Place, Sequence[Place]]) -> None:
    """For each of one batch of votes, all the places where it lies now."""
    of_merges = Kept.objects.filter(change__operation=MERGE)
    sources = list(of_merges.filter(item__in={item for item, _seat in places}, is_undone=False))
    if not sources:
        return
    targets = {item for own in places.values() for item, _seat in own}
    rows = {
        (kept.change_id, kept.item_id): kept
        for batch in batched(targets)
        for kept in of_merges.filter(item__in=batch)
    } | {(kept.change_id, kept.item_id): kept for kept in sources}
    touched = {}
    for source in sources:
        for seat in list(source.before.get("answers", ())):
            if (now := places.get(Place(source.item_id, int(seat)))) is None:
                continue
            touched[source.change_id, source.item_id] = source
            assert source.after is not None  # a merge keeps both sides
            before, after = _take(source.before, seat), _take(source.after, seat)
            for place in now:
                key = source.change_id, place.item
                if key not in rows or rows[key].is_undone:
                    rows[key] = Kept(change_id=source.change_id, item_id=place.item, before={}, after={})
                touched[key] = target = rows[key]
                assert target.after is not None
                target.before.setdefault("answers", {})[str(place.seat)] = before
                target.after.setdefault("answers", {})[str(place.seat)] = after
    for change in {change for change, _item in touched}:
        for batch in batched([item for own, item in touched if own == change]):
            Kept.objects.filter(change=change, item__in=batch).delete()
    Kept.objects.bulk_create(kept for kept in touched.values() if kept.before)


def _take(side: dict[str, dict[str, object]], seat: str) -> object:
    answer = side["answers"].pop(seat)
    if not side["answers"]:
        del side["answers"]
    return answer
