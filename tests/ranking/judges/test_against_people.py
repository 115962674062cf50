"""A judge's figures, its pages and its API."""

import json
import random

import krippendorff
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from scipy import stats

from annotation.jobs.models import Job
from annotation.privacy import choosing
from ranking.judges.comparing import compare
from ranking.judges.models import Judge
from tests.samples import HOSTILE, context, votes
from tests.working import do_job

WEIGHTS = {"O": 10, "T": -5, "X": -10}
PAGE, API = "/p/p/ranking/judges/", "/api/v1/projects/p/judges/"


def pair(key, short, long):
    """The replies of two systems, with these votes."""
    replies = [("terse", "はい", short), ("wordy", "はい、その通りだと思います", long)]
    return context(key, [{"system": name, "text": text, "votes": votes(own)} for name, text, own in replies])


def upload(*lines):
    return SimpleUploadedFile("grades.jsonl", "\n".join(map(json.dumps, lines)).encode())


def work_off():
    for job in Job.objects.filter(state="queued", task__startswith="judge"):
        do_job(job.pk)


def test_the_figures_equal_a_count_by_hand(load, judge_file):
    draw = random.Random(3)
    people = [["".join(draw.choices("OTX", k=3)) for _ in range(2)] for _ in range(20)]
    judged = [[short[0], "O"] for short, _ in people]  # it flatters the long replies
    load([*(pair(f"c{n}", *own) for n, own in enumerate(people)), pair("taught", "XXX", "XXX")])
    lines = [{"id": f"c{n}", "grades": {"r0": a, "r1": b}} for n, (a, b) in enumerate(judged)]
    judge_file([*lines, {"id": "taught", "grades": {"r0": "O", "r1": "O"}, "trained_on": True}])
    found = compare(Judge.objects.get())

    units = list(zip(np.ravel(people), np.ravel(judged), strict=True))
    pairs = [(vote, grade) for own, grade in units for vote in own]
    for name, rows in [("people_alpha", [own for own, _ in units]), ("judge_alpha", pairs)]:
        table = np.array([["XTO".index(grade) for grade in row] for row in rows]).T
        for level in ("nominal", "ordinal"):
            assert found[name][level] == pytest.approx(krippendorff.alpha(table, level_of_measurement=level))
    assert found["confusion"] == {a: {b: pairs.count((a, b)) for b in "OTX"} for a in "OTX"}
    assert (found["replies"], found["taught"]) == (40, 2)

    gaps = [10 - np.mean([WEIGHTS[vote] for vote in long]) for _, long in people]
    expected = pytest.approx([np.mean(gaps), *stats.ttest_1samp(gaps, 0).confidence_interval()])
    for table, names in [("by_system", ["terse", "wordy"]), ("by_length", ["2", "13"])]:
        assert [row["name"] for row in found[table]] == names
        assert [found[table][1][name] for name in ("value", "low", "high")] == expected
    differences = [abs(row["difference"]) for row in found["worst"]]
    assert differences == sorted(differences, reverse=True) and differences[0] == pytest.approx(max(gaps))


def test_scores_are_cut_at_peoples_shares_and_twins_count_once(load, judge_file):
    replies = [("a", "良い", "OO"), ("b", "良い", ""), ("c", "普通", "TT"), ("d", "悪い", "XX")]
    load(
        [context("c1", [{"system": name, "text": text, "votes": votes(own)} for name, text, own in replies])]
    )
    judge_file([{"id": "c1", "scores": {"r0": 900, "r1": 900, "r2": 0.2, "r3": 0.1}}])
    found = compare(Judge.objects.get())
    assert [found["confusion"][grade][grade] for grade in "OTX"] == [2, 2, 2]
    assert (found["judge_alpha"]["nominal"], len(found["by_system"]), found["worst"]) == (1, 4, [])


def test_a_judge_is_added_read_and_deleted_on_the_pages(load, browser_of):
    phone = "090-1234-5678"
    project = load([context(phone, [{"text": HOSTILE, "system": HOSTILE, "votes": votes("XXX")}])])
    browser = browser_of(project)
    browser.post(PAGE, {"name": HOSTILE, "file": upload({"id": "nothing", "grades": {}})})
    work_off()
    assert "grades.jsonl line 1: The project has no item" in browser.get(PAGE).text

    def send():
        return browser.post(PAGE, {"name": HOSTILE, "file": upload({"id": phone, "grades": {"r0": "O"}})})

    assert send().status_code == 302 and "still at work" in send().text
    work_off()
    choosing.mask(project, project.items.all())
    own = f"{PAGE}{project.judges.get().pk}/"
    for address in (PAGE, own, f"{own}?download=all.tex", f"{own}judgments/"):
        text = browser.get(address).getvalue().decode()
        assert "model-labelled" in text.lower() and phone not in text
        assert HOSTILE not in text or address.endswith("judgments/")
    assert "The worst disagreements" in browser.get(own).text  # masking is no edit
    assert [browser.post(f"{own}delete/").url for _ in range(2)] == [PAGE, PAGE]
    assert not project.judges.exists()


def test_the_page_sends_only_the_number_of_requests_that_it_showed(load, browser_of, llm):
    project = load([context()])
    browser, address, form = browser_of(project), f"{PAGE}?source=llm", {"name": "j", "llm": "lab"}
    shown = browser.post(address, form)
    assert shown.context["plan"]["requests"] == 3 and "返事0" in shown.text
    load([context("c2", 1)])
    assert "has changed" in browser.post(address, form | {"send": 3}).text
    assert not project.judges.exists()
    browser.post(address, form | {"send": 4})
    own = f"{PAGE}{project.judges.get().pk}/"
    assert "still at work" in browser.post(f"{own}delete/").text
    work_off()
    assert len(llm.requests) == 4
    assert all(llm.key not in text for text in (shown.text, browser.get(address).text, browser.get(own).text))


def test_the_api_does_the_same(load, annotator, llm):
    script = annotator(load([pair("c1", "OOO", "XXX")]), "rin", "researcher").client
    assert script.get(f"{API}endpoints/").json() == {"endpoints": ["lab"]}
    assert script.get(f"{API}preview/", {"name": "a", "llm": "lab"}).json()["preview"]["requests"] == 2
    for wrong in ({}, {"llm": "lab", "run": 1}, {"llm": llm.url}, {"run": 1}):
        assert script.post(API, {"name": "a", **wrong}, "application/json").status_code == 400
    assert script.post(API, {"name": "a", "llm": "lab"}, "application/json").status_code == 202
    job = script.post(API, {"name": "b", "file": upload({"id": "c1", "grades": {"r1": "X"}})}).json()
    work_off()
    result = script.get(f"/api/v1/projects/p/jobs/{job['id']}/").json()["result"]
    own = f"{API}{result['judge']}/"
    assert script.get(own).json()["coverage"] == {"replies": 2, "judged": 1, "unreadable": 0, "waiting": 1}
    assert script.get(f"{own}agreement/").json()["figures"]["confusion"]["X"] == {"O": 0, "T": 0, "X": 3}
    assert json.loads(script.get(f"{own}judgments/").getvalue())["source"] == "model-labelled"
    assert script.delete(own).status_code == 204
    assert [(row["name"], row["model"]) for row in script.get(API).json()["results"]] == [("a", "tiny")]
