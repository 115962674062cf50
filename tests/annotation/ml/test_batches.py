from random import Random

from hypothesis import given
from hypothesis import strategies as st

from annotation.ml.batches import by_length


@given(st.lists(st.integers(1, 300)), st.integers(1, 20), st.booleans())
def test_every_item_is_in_one_batch_within_the_limits(lengths, size, shuffled):
    batches = by_length(lengths, size, 200, Random(0) if shuffled else None)
    assert sorted(at for batch in batches for at in batch) == list(range(len(lengths)))
    for batch in batches:
        assert 1 <= len(batch) <= size
        assert len(batch) == 1 or len(batch) * max(lengths[at] for at in batch) <= 200


def test_similar_lengths_go_together():
    assert by_length([50, 2, 51, 3], 2, 1000) == [[1, 3], [0, 2]]


def test_items_meet_other_items_in_the_next_epoch():
    random = Random(0)
    first, second = (sorted(map(sorted, by_length(range(100, 140), 4, 1000, random))) for _ in range(2))
    assert first != second
