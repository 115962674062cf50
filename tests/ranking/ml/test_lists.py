import torch

from annotation.ml.vocabulary import UNKNOWN, Vocabulary
from ranking.ml.lists import Context, Reply, draw_lists, encode_context
from ranking.ml.losses import BORROWED


def context(targets):
    return Context([(1,)], [Reply((word,), target, target > 0) for word, target in targets.items()])


def test_the_last_turns_and_the_first_words_are_kept():
    row = {
        "turns": [{"words": list(text)} for text in ("a", "bab", "z")],
        "candidates": [{"id": "r", "words": []}],
    }
    vocabulary = Vocabulary(["a", "b"])
    encoded = encode_context(row, lambda each: vocabulary.encode(each["words"]), max_turns=2, max_words=2)
    assert encoded.turns == [(2, 1), (UNKNOWN,)]
    assert encoded.replies[0].words == (UNKNOWN,)


def test_a_long_list_always_gives_its_best_and_in_time_all_the_others():
    torch.manual_seed(0)
    lists = [draw_lists([context({1: -10, 2: -5, 3: 10, 4: 5})], 2, 0)[0].replies for _ in range(50)]
    assert {best.words + other.words for best, other in lists} == {(3, 1), (3, 2), (3, 4)}


def test_only_a_correct_reply_gets_negatives_and_never_one_of_its_own_list():
    batch = [context({1: 10, 2: 5}), context({2: 10}), context({3: -5, 4: -10})]
    lists = draw_lists(batch, size=4, negatives=5)
    borrowed = [[reply.words for reply in each.replies if reply.target == BORROWED] for each in lists]
    assert borrowed == [[(3,)], [(3,), (1,)], []]
