"""Every label has a source, and only people's answers count."""

import pytest
from django.db import IntegrityError, transaction

from annotation.projects.models import SourceType
from annotation.quality import reviewing
from annotation.quality.models import Decision
from annotation.quality.scoring import score
from annotation.work.models import Answer, SeatState, Suggestion
from tests.samples import utterance

WEATHER, TRAVEL = ({"intent": name, "slots": []} for name in ("weather", "travel"))


@pytest.fixture
def item(load, annotator):
    voted = utterance(annotations=[{"annotator": "a", **TRAVEL}])
    project = load([voted, utterance("u2", "雨", **WEATHER)], "--split", "train", "--overlap", "2")
    person = annotator(project, "b", "reviewer")
    assert person.answer(person.work(), WEATHER).status_code == 200
    item = project.items.get(key="u1")
    item.reviewer = person.member
    return item


def test_the_page_and_the_api_show_an_items_sources(item, browser_of):
    Suggestion.objects.create(item=item, value=WEATHER, run_number=7)
    Suggestion.objects.create(item=item, value=TRAVEL, source="rule", source_name="<i>旅", is_offered=False)
    reviewing.decide(item, item.reviewer, WEATHER)
    client = browser_of(item.project)
    reply = client.get(f"/api/v1/projects/p/items/{item.pk}/").json()
    assert [tuple(each.values()) for each in reply["sources"]] == [
        ("final", "person", "b"),
        ("answer", "imported", "a"),
        ("answer", "person", "b"),
        ("suggestion", "model", "#7"),
        ("suggestion", "rule", "<i>旅"),
    ]
    assert [each["source"] for each in reply["answers"]] == ["imported", "person"]
    card = client.get(f"/p/p/items/{item.pk}/").text.partition('id="sources"')[2]
    assert all(word in card for word in ("A person", "From a file", "A model", "A rule", "#7", "&lt;i&gt;旅"))
    imported = item.project.items.get(key="u2")
    sources = client.get(f"/api/v1/projects/p/items/{imported.pk}/").json()["sources"]
    assert sources == [{"part": "final", "source": "imported", "name": ""}]


@pytest.mark.parametrize("source", [SourceType.MODEL, SourceType.RULE, SourceType.PERSON])
def test_the_database_gives_no_seat_to_a_model_a_rule_or_a_person_with_no_account(item, source):
    with pytest.raises(IntegrityError, match="only_people_vote"), transaction.atomic():
        item.project.members.create(name="judge", source=source)


def test_many_models_may_judge_an_item_and_none_is_a_vote_or_is_offered(item, export):
    before = export()
    for name in "xyz":
        Suggestion.objects.create(item=item, value=TRAVEL, source_name=name, is_offered=False)
    assert export() == before
    assert (Suggestion.stored.count(), Suggestion.objects.count()) == (3, 0)


@pytest.mark.parametrize("state", [SeatState.SURPLUS, SeatState.REJECTED, SeatState.CHECKED])
def test_an_answer_that_is_set_aside_does_not_count(item, state):
    assert Answer.objects.counted().count() == item.assignments.counted().count() == 2
    item.reviewer.assignments.update(state=state)
    assert [answer.value for answer in Answer.objects.counted()] == [TRAVEL]
    assert item.assignments.counted().get().member.name == "a"


def test_a_rules_label_never_passes_for_a_reviewers_or_an_imported_one(item):
    score(item.project)
    Decision.objects.create(item=item, value=TRAVEL, source=SourceType.RULE, source_name="旅")
    assert list(reviewing.waiting_for_review(item.project)) == [item]
    reviewing.decide(item, item.reviewer, WEATHER)
    assert Decision.objects.values_list("source", "source_name").get(item=item) == ("person", "")
    assert not reviewing.waiting_for_review(item.project)
    reviewing.withdraw(item)
    assert not Decision.objects.filter(item=item).exists()
    reviewing.withdraw(item)
    assert not Decision.objects.filter(item=item).exists()
