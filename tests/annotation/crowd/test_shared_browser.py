from annotation.crowd import entering
from annotation.crowd.models import Worker
from annotation.operations.anonymising import anonymise
from annotation.work.labelling import set_active
from tests.annotation.crowd.steps import WRONG, Stranger, Tab
from tests.annotation.work.steps import during_the_next_wait


def test_a_tab_that_is_loaded_again_still_earns_for_its_own_id(campaign_of):
    campaign = campaign_of()
    first = Stranger(campaign, "x1")
    second = Tab(first, campaign, "x2")
    first.get(first.link)
    assert first.get(second.entered.url).status_code == 200
    second.finish(1)
    assert {each.given_id: each.items_paid for each in campaign.participations.all()} == {"x1": 0, "x2": 1}


def test_naming_another_browsers_worker_opens_nothing_of_theirs(campaign_of):
    campaign = campaign_of()
    own, other = Stranger(campaign, "own"), Stranger(campaign, "other")
    assert own.get(other.entered.url).context["participation"].given_id == "own"


def test_a_test_that_was_left_unfinished_is_not_paid_again_under_another_id(tested_campaign):
    campaign = tested_campaign()
    browser = Stranger(campaign, "m1")
    browser.finish(9, answer=WRONG)
    assert "Finish that one first" in Tab(browser, campaign, "m2").entered.text
    assert campaign.participations.count() == 1


def test_ids_that_enter_at_once_are_all_known_to_share_the_browser(campaign_of):
    campaign = campaign_of()
    Stranger(campaign, "x1")
    known = list(Worker.objects.all())
    for platform_id in ("x2", "x3"):
        entering.enter(campaign, None, platform_id, 1, "", known)
    assert len(set(Worker.objects.values_list("shared_browser", flat=True))) == 1


def test_a_worker_who_is_anonymised_as_another_id_enters_is_not_tied_to_it(campaign_of, monkeypatch):
    campaign = campaign_of()
    browser = Stranger(campaign, "x1")
    during_the_next_wait(monkeypatch, lambda: anonymise(Worker.objects.get().member, None))
    Tab(browser, campaign, "x2")
    assert sorted(Worker.objects.values_list("platform_id", "shared_browser")) == [("", ""), ("x2", "")]


def test_a_worker_who_is_suspended_as_they_enter_cannot_begin_under_another_id(campaign_of, monkeypatch):
    campaign = campaign_of()
    browser = Stranger(campaign, "x1")
    during_the_next_wait(monkeypatch, lambda: set_active(Worker.objects.get().member, False))
    assert "cannot begin again" in Tab(browser, campaign, "x2").entered.text
