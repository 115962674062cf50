"""From a retrain to promotion through the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.training import vectors
from tests.quick_runs import run_here
from tests.samples import labelled_contexts, labelled_utterances, with_splits

pytestmark = pytest.mark.usefixtures("train")

QUICK = {
    "nlu": (labelled_utterances, {"model": "attention-rnn", "params": {"epochs": 1}}),
    "ranking": (labelled_contexts, {"model": "random"}),
}


@pytest.mark.parametrize("kind", QUICK)
def test_two_runs_are_trained_compared_and_promoted(kind, load, api, work_off):
    records, recipe = QUICK[kind]
    call = api(load(with_splits(records(80))))
    assert recipe["model"] in [row["name"] for row in call.rows("models/")]
    assert call("post", "runs/", recipe | {"params": {"colour": 1}}, 400)["field"] == "colour"
    first, second, third = (call("post", "runs/", recipe | {"seed": seed}, 202) for seed in range(3))
    call("post", f"jobs/{third['job']['id']}/cancel/", status=204)
    work_off()
    assert [row["job"]["state"] for row in call.rows("runs/")] == ["cancelled", "done", "done"]
    run = f"runs/{second['id']}/"
    assert call("get", run)["counts"]["test"] == 10

    comparison = call("get", "comparison/", {"first": first["id"], "second": second["id"]})
    fixed = call.rows(f"{run}examples/", beside=first["id"], only="fixed")
    assert comparison["items"] == 10
    assert sorted(row["example"]["id"] for row in fixed) == sorted(comparison["fixed"])
    call("post", f"{run}examples/review/", {"id": call.rows(f"{run}examples/")[0]["example"]["id"]}, 400)
    call("get", f"{run}examples/", {"split": "train"}, 400)
    call("post", f"{run}predict-train/", status=202)
    call("post", f"{run}curve/", status=202)
    work_off()
    learnt = call.rows(f"{run}examples/", split="train")[0]["example"]["id"]
    call("post", f"{run}examples/review/", {"id": learnt}, 204)
    assert [row["record"]["id"] for row in call.rows("review/")] == [learnt]
    assert [bool(row["metrics"]) for row in call.rows(f"{run}curve/")][-2:] == [True, True]

    lines = [json.dumps(row["predictions"][str(second["id"])]) for row in call.rows(f"{run}examples/")]
    upload = {"name": "rival", "file": SimpleUploadedFile("p.jsonl", "\n".join(lines).encode())}
    outside = call("post", "runs/outside/", upload, 202, files=True)["id"]
    work_off()
    assert call("get", f"runs/{outside}/")["metrics"] == call("get", run)["metrics"]
    for unusable in (outside, third["id"]):
        call("post", "promotions/", {"run": unusable}, 400)
    call("delete", f"runs/{outside}/", status=204)
    call("delete", f"runs/{outside}/", status=404)

    for each in (first, second):
        call("post", "promotions/", {"run": each["id"]}, 201)
    call("post", "promotions/roll-back/", {"replacing": first["id"]}, 400)
    assert call("post", "promotions/roll-back/", status=201)["run"] == first["id"]
    assert call.rows("promotions/")[0]["by"] == "researcher"
    assert call("get", f"{run}bundle/").startswith(b"PK")


def test_vectors_serve_a_study_whose_model_then_helps(load, api, work_off, monkeypatch):
    monkeypatch.setattr(vectors, "run_child", run_here)
    call = api(project := load(with_splits(labelled_utterances(60))))
    corpus = SimpleUploadedFile("c.txt", "札幌の天気\n仙台の天気\n".encode() * 5)
    call("post", "vectors/train/", {"name": "v", "corpora": corpus, "params": '{"size": 8}'}, 202, files=True)
    added = SimpleUploadedFile("w.txt", "2 2\n札幌 1 0\n仙台 1 1\n".encode())
    call("post", "vectors/", {"name": "w", "file": added}, 202, files=True)
    work_off()
    trained, added = call.rows("vectors/")
    assert (trained["size"], added["words"]) == (8, 2)
    assert call("get", f"vectors/{added['id']}/", {"word": "札幌"})["neighbours"][0][0] == "仙台"

    study = call("post", "studies/", {"vectors": "v", "params": {"epochs": 1}}, 202)
    call("get", f"studies/{study['id']}/report/", status=400)
    work_off()
    assert len(call.rows("runs/", study=study["id"])) == 2
    assert call("get", f"studies/{study['id']}/report/")

    switches = call("patch", "assistance/", {"retrain_every": 500})
    assert switches == {
        "suggest": True,
        "active_learning": True,
        "quiet_retrains": True,
        "retrain_every": 500,
    }
    job = call("post", "doubts/", status=202)
    assert (job["state"], call.rows("doubts/")) == ("queued", [])
    item = project.items.filter(split="train").first()
    labels = {"labelled": {"intent": "Weather"}, "predicted": {"intent": "Route"}}
    item.doubts.create(part="intent", version=item.version, confidence=0.9, **labels)
    (doubt,) = call.rows("doubts/")
    assert (doubt["item"], doubt["has_changed"], "Route" in str(doubt["predicted"])) == (item.pk, False, True)


def test_the_counts_for_a_method_section_come_from_a_worker(load, api, work_off):
    call = api(load(labelled_contexts(3)))
    assert call("get", "method/")["busy"]
    work_off()
    assert call("get", "method/")["figures"]["votes"] == 27
