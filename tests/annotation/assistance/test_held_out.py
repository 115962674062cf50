import pytest

from annotation.assistance.held_out import precision_of
from annotation.corrections.undoing import undo
from tests.annotation.assistance.steps import sweep
from tests.samples import utterance

pytestmark = pytest.mark.django_db(transaction=True)  # a job's heartbeat writes from another thread


def items(name, count, split="test", **label):
    return [utterance(f"{name}{number}", f"{name}{number}", split=split, **label) for number in range(count)]


def line(project):
    seats = project.assignments.filter(state="open").order_by("priority", "place", "item")
    return list(seats.values_list("item__key", flat=True))


def test_overview_says_how_many_more_give_five_points_and_queues_a_random_sample(load, browser_of):
    records = [
        *items("t", 5, "train"),
        *items("done", 30, intent="A"),
        *items("w", 500),
        *items("d", 9, "dev"),
    ]
    project = load(records, "--overlap", 1)
    researcher, before = browser_of(project), line(project)
    page = researcher.get("/p/p/").text
    assert "±18 points now" in page and "±5 points: 355." in page
    assert "all the waiting items (9) would give ±33" in page

    researcher.post("/p/p/sample/", {"split": "test"})
    sample = line(project)[:355]
    numbers = [int(key.removeprefix("w")) for key in sample]
    assert 180 < sum(numbers[:50]) / 50 < 320  # its beginning is a fair part too
    assert [each.is_queued for each in precision_of(project)] == [True, False]
    assert "would change no item" in researcher.post("/p/p/sample/", {"split": "test"}, follow=True).text

    change = project.changes.get()
    undo(change, None)
    assert line(project) == before
    researcher.post("/p/p/sample/", {"split": "test"})
    sweep()
    assert line(project)[:355] == sample


def test_train_is_no_sample(load, browser_of):
    project = load(items("t", 3, "train"))
    assert "valid choice" in browser_of(project).post("/p/p/sample/", {"split": "train"}, follow=True).text
    assert (precision_of(project), project.changes.count()) == ([], 0)


def test_enough_labels_ask_for_no_more_unless_they_are_copies(load):
    twins = [utterance(f"c{number}", f"c{number // 4}", split="dev", intent="A") for number in range(400)]
    project = load([*items("a", 385, intent="A"), *items("w", 2), *twins])
    test, dev = precision_of(project)
    assert (test.points, test.more, test.reaches_aim) == (5, 0, True)
    assert (dev.points, dev.more, dev.reaches_aim) == (10, 0, False)


def test_the_ordered_queue_takes_dev_and_test_in_a_random_order(load):
    project = load(items("w", 200), "--overlap", 1)
    sweep()
    assert 60 < sum(int(key[1:]) for key in line(project)[:40]) / 40 < 140
