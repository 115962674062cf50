import csv
import io
import uuid
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from annotation.crowd import campaigns, paying
from annotation.crowd.models import Consent, Worker
from annotation.work.rejecting import set_rejected
from tests.annotation.crowd.steps import Stranger
from tests.annotation.work.steps import let_leases_end
from tests.samples import utterance


def test_a_worker_goes_from_consent_to_a_code_and_no_export_names_them(campaign_of, export):
    campaign = campaign_of(return_address="https://example.org/done?cc={code}")
    a = Stranger(campaign, "pid-1")
    assert a.get(a.end).status_code == 302  # no code before the work
    assert a.finish() == [("u0", 3), ("u1", 2), ("u2", 1)]
    consent = Consent.objects.get()
    user, code = consent.participation.worker.member.user, consent.participation.code
    assert f"https://example.org/done?cc={code}" in a.get(a.end).text
    assert (consent.version, consent.text, user.email, user.has_usable_password()) == (1, "同意", "", False)
    assert user.username in str(export()) and "pid-1" not in str(export())


def test_an_id_alone_opens_no_account_but_the_browser_or_the_personal_link_does(campaign_of):
    campaign = campaign_of()
    a = Stranger(campaign, "pid-1")
    held = a.work()["assignment"]
    other = Stranger(campaign, "pid-1")
    assert other.entered.status_code == 403 and "already begun" in other.entered.text
    assert other.post("/api/v1/projects/p/work/").status_code == 401
    assert a.get(a.link).url.startswith(f"/p/p/label/?campaign={campaign.key}")
    link = a.get("/p/p/label/").context["personal_link"]
    assert other.post(link[:-3] + "xx/").status_code == 404
    other.post(link)
    assert other.work()["assignment"] == held and Worker.objects.count() == 1


def test_a_personal_link_never_opens_more_than_a_workers_place(campaign_of, command):
    a = Stranger(campaign_of())
    link = a.get("/p/p/label/").context["personal_link"]
    command("user", "add", Worker.objects.get().member.name, "--project", "p", "--role", "researcher")
    assert Client().post(link).status_code == 404


def test_a_second_person_at_one_browser_gets_an_account_of_their_own(campaign_of):
    campaign = campaign_of()
    a = Stranger(campaign, "pid-1")
    a.post(a.link.replace("pid-1", "pid-2"), {"agree": 1})
    assert sorted(Worker.objects.values_list("platform_id", flat=True)) == ["pid-1", "pid-2"]


def test_new_workers_from_one_address_are_limited(campaign_of):
    campaign = campaign_of(joins_per_hour=2)
    replies = [Stranger(campaign, "{{%PROLIFIC_PID%}}").entered.status_code for _ in range(3)]
    assert replies == [302, 302, 403]


def test_held_items_count_against_the_budget(campaign_of):
    campaign = campaign_of(budget=14)
    a, b, c = (Stranger(campaign) for _ in range(3))
    first, second = a.work(), b.work()
    assert c.work()["assignment"] is None
    assert a.send(first).json()["next"]["assignment"] is None
    b.send(second)
    assert campaign.paid.count() == 2 and a.ending() == c.ending() == "campaign_over"
    assert "has ended" in Stranger(campaign).entered.text


def test_an_answer_is_paid_once_even_if_it_is_late_repeated_or_edited(campaign_of):
    campaign = campaign_of()
    a, b = Stranger(campaign), Stranger(campaign)
    work, request_id = a.work(), str(uuid.uuid4())
    let_leases_end(campaign.project)
    b.send(b.work())
    assert [a.send(work, each).status_code for each in (request_id, request_id, None)] == [200] * 3
    assert [account.pay for account in paying.accounts_of(campaign).values()] == [5, 5]


@pytest.mark.parametrize("restored", [False, True])
def test_skipped_items_cannot_be_cashed_past_the_quota(campaign_of, restored):
    campaign = campaign_of()
    a, skipped = Stranger(campaign), []
    for _ in range(5):
        skipped.append(a.work())
        a.post(f"/api/v1/assignments/{skipped[-1]['assignment']}/skip/")
    if restored:
        a.post("/p/p/label/skipped/")
    assert [a.send(work).status_code for work in skipped] == [200, 200, 400, 400, 400]
    a.finish()
    assert campaign.paid.count() == 3


def test_an_item_is_paid_by_the_campaign_and_at_the_rate_that_it_was_handed_out_under(campaign_of):
    first = campaign_of()
    a = Stranger(first)
    a.finish()
    second = campaign_of(rate=50)
    a.post(f"/c/{second.key}/", {"agree": 1})
    held = a.work()
    assert a.get(a.link).url == a.end  # to see the first code again
    first.project.campaigns.update(rate=2)
    a.send(a.send(held).json()["next"])
    assert (first.spent, second.spent) == (15, 52)


def test_the_budget_is_spent_to_its_last_fraction_in_whatever_order_answers_come(campaign_of):
    campaign = campaign_of(rate=Decimal("0.1"), budget=Decimal("0.7"), items_per_worker=10)
    people = [Stranger(campaign) for _ in range(4)]
    held = [(each, each.work()) for each in people]
    totals = []
    while held:
        person, work = held.pop()
        if (following := person.send(work).json()["next"])["assignment"]:
            held.insert(0, (person, following))
        totals.append(campaign.spent)
    assert totals == [Decimal(tenths) / 10 for tenths in range(1, 8)]
    assert sum(account.pay for account in paying.accounts_of(campaign).values()) == Decimal("0.7")


def test_a_workers_answer_makes_no_more_than_its_queries(campaign_of, django_assert_max_num_queries):
    a = Stranger(campaign_of())
    work = a.work()
    with django_assert_max_num_queries(42):  # two are locks, which SQLite does without
        assert a.send(work).json()["next"]["assignment"]


def test_adaptive_overlap_is_projected_at_the_full_overlap(campaign_of, command):
    campaign = campaign_of([utterance(f"u{n}", f"天気{n}", split="train") for n in range(10)])
    command("project", "p", "--set=overlap=5", "--set=adaptive=true")
    campaign.project.refresh_from_db()
    assert paying.project_cost(campaign, []).total == 250


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"is_open": False}, "campaign_paused"),
        ({"last_day": timezone.now() - timedelta(days=1)}, "campaign_over"),
    ],
)
def test_a_closed_campaign_lets_the_held_item_be_finished_and_gives_a_code(campaign_of, change, ending):
    campaign = campaign_of()
    a = Stranger(campaign)
    a.work()
    campaign.project.campaigns.update(**change)
    assert len(a.finish()) == 1 and a.ending() == ending
    assert Stranger(campaign).entered.status_code == 403


def test_someone_who_ran_out_of_items_or_was_rejected_gets_a_code(campaign_of):
    a = Stranger(campaign_of([utterance()], fixed_code="FIXED"))
    a.finish()
    assert a.ending() == "no_items"
    set_rejected(Worker.objects.get().member, True)
    assert a.ending() == "stopped" and "FIXED" in a.get(a.link, follow=True).text


def test_a_new_consent_text_is_agreed_to_before_work_goes_on(campaign_of):
    campaign = campaign_of()
    a = Stranger(campaign)
    campaign.consent_text = "新しい同意"
    campaigns.save(campaign)
    assert "新しい同意" in a.get(a.work()["end"], follow=True).text
    assert "just changed" in a.post(a.link, {"agree": 1}).text
    a.post(a.link, {"agree": 2})
    assert len(a.finish()) == 3
    assert list(Consent.objects.order_by("pk").values_list("version", "text")) == [
        (1, "同意"),
        (2, "新しい同意"),
    ]


def test_personal_details_reach_no_stranger_until_they_are_masked(campaign_of, browser_of, load, export):
    record = utterance("tel", "札幌の090-0000-0000へ")
    campaign = campaign_of([record])
    a, researcher = Stranger(campaign), browser_of(campaign.project)
    assert a.work()["assignment"] is None
    assert "<mark>090-0000-0000</mark>" in researcher.get("/p/p/privacy/").text
    researcher.post("/p/p/privacy/", {"mask": "all"})
    assert a.work()["item"]["text"] == export()[1]["text"] == "札幌の●●●●●●●●●●●●●へ"
    assert load([record]).report["already_there"] == 1
    researcher.post("/p/p/privacy/?list=masked", {"reconsider": "all"})
    assert export()[1]["text"] == record["text"]
    assert "090" not in str(a.work()) + a.get("/p/p/answers/").text


def test_a_withdrawn_item_is_gone_for_workers_but_its_answer_is_kept_and_paid(
    campaign_of, browser_of, export
):
    campaign = campaign_of()
    a, researcher = Stranger(campaign), browser_of(campaign.project)
    work, item = a.work(), campaign.project.items.get(key="u0")
    researcher.post("/p/p/privacy/", {"withdraw": item.pk})
    assert a.get(f"/api/v1/assignments/{work['assignment']}/").status_code == 404
    assert a.send(work).json()["next"]["item"]["text"] == "u1"
    assert campaign.paid.count() == 1 and "u0" not in [record["id"] for record in export()]
    assert researcher.get(f"/p/p/items/{item.pk}/").status_code == 200
    researcher.post("/p/p/privacy/", {"restore": item.pk})
    assert export()[1]["intent"] == "Weather"


def test_the_sheet_pays_the_right_people_and_runs_nothing(campaign_of, browser_of):
    campaign = campaign_of(rate=Decimal("2.5"))
    Stranger(campaign, "=1+1").finish()
    campaign.paid.update(seconds=18)
    code, researcher = campaign.participations.get().code, browser_of(campaign.project)
    table = f"作業者,完了コード\r\n髙橋,{code}\r\n@x,{code}\r\nほか,MB-0000-0000\r\n".encode("cp932")
    shown = researcher.post(
        f"/p/p/campaigns/{campaign.pk}/", {"upload": SimpleUploadedFile("a.csv", table)}, follow=True
    )
    assert shown.context["projection"] == paying.Projection(3, Decimal("7.5"), 7, Decimal(25), Decimal(500))
    sheet = researcher.get(f"/p/p/campaigns/{campaign.pk}/pay.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(sheet)))
    assert [(row["Finding"], row["Pay (JPY)"]) for row in rows] == [
        ("Reused code", "7.5"),
        ("Reused code", "0"),
        ("Unknown code", None),
    ]
    assert (rows[0]["Handed in"], rows[0]["Platform id"], rows[1]["Handed in"][:2]) == (
        f"髙橋 | {code}",
        "'=1+1",
        "'@",
    )
