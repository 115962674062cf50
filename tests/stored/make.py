"""Store a small synthetic installation, with what its own version says about it.

In a checkout of that version: python -m tests.stored.make tests/stored/VERSION.tar.xz
"""

import json
import sys
import tarfile
import tempfile
import uuid
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from annotation.files.general_vectors import general_vectors
from tests import samples
from tests.installation import Installation

SMALL = {"nlu": ["attention-rnn", "fast"], "ranking": ["lstm-encoder"]}
SIZES = {
    "attention-rnn": "--set hidden_size=16 --set attention_size=8 --set vector_size=16 --set epochs=8",
    "lstm-encoder": "--set encoder_size=8 --set ranker_size=8 --set epochs=3 --vectors v",
}
LAUNCH = """
from annotation.accounts.tokens import issue_token
from annotation.crowd.entering import enter
from annotation.projects.models import Project
from annotation.quality.gold_items import make_gold

project = Project.objects.get(slug="crowd")
make_gold(project.items.earliest("pk"), "test")
terms = {"rate": "2.5", "budget": 99, "items_per_worker": 3, "last_day": "9999-01-01"}
campaign = project.campaigns.create(name="c", is_open=True, **terms)
print(issue_token(enter(campaign, None, "w1", 1, "").worker.member.user))
"""


def answer_one(site, token, slug):
    """Gives the assignment that is held afterwards."""
    _, work = site.post(token, f"projects/{slug}/work/", {})
    body = {"request_id": str(uuid.uuid4()), "answer": {"intent": "Weather", "slots": [samples.span(0, 2)]}}
    _, reply = site.post(token, f"assignments/{work['assignment']}/answer/", body)
    return reply["next"]["assignment"]


def make_crowd(site):
    """A worker who has been paid for a test item and a real one, and holds a third."""
    gold = samples.utterance("gold", intent="Weather", slots=[samples.span(0, 2)])
    site.load("crowd", [gold, *(samples.utterance(f"u{n}", f"札幌の天気{n}") for n in range(3))])
    token = site.run("shell", "--no-imports", "-c", LAUNCH).strip()
    with site.serving("--no-workers"):
        answer_one(site, token, "crowd")
        return {"token": token, "held": answer_one(site, token, "crowd")}


def invent_general_vectors(site):
    """A model stores the general vectors. The real ones are large, and not ours to keep here."""
    site.environment["MARUBATSU_CACHE"] = str(cache := site.folder / "cache")
    real = general_vectors(cache)
    hashes = real.hashes[np.isin(real.rows, real.rows_of(samples.CITIES + samples.TOPICS))][:200]
    table = np.pad(np.random.default_rng(0).normal(0, 0.5, (len(hashes), 4)), [(1, 0), (0, 0)])
    rows = np.arange(1, len(table), dtype=np.int16)
    save_file({"table": table.astype(np.float16), "hashes": hashes, "rows": rows}, next(cache.iterdir()))


def correct_and_judge(site):
    """A dictionary, a correction that can be undone, and two systems with a judge."""
    (site.folder / "names.csv").write_text("slot,phrase,value\ncity,札幌,SPK\n")
    site.run("dictionary", "nlu", "names.csv")
    site.load("nlu", [{"id": "u20", "intent": "Route"}], "--update")
    replies = [{"system": "a", "votes": samples.votes("OOT")}, {"system": "b", "votes": samples.votes("TXX")}]
    site.load("systems", [samples.context(f"c{number}", replies) for number in range(6)])
    grades = [{"id": f"c{number}", "grades": {"r0": "O", "r1": "X"}} for number in range(6)]
    site.run("judge", "systems", "j", "--file", samples.write(site.folder / "a.jsonl", grades).name)
    return json.loads(site.run("systems", "systems", "--judge", "j", "--json"))["systems"]


def make(site):
    invent_general_vectors(site)
    records = {
        "nlu": samples.with_splits(samples.labelled_utterances(60)),
        "ranking": samples.with_splits(samples.labelled_contexts(50)),
    }
    site.load("nlu", [*records["nlu"], samples.utterance("answered"), samples.utterance("held", "那覇まで")])
    site.load("ranking", records["ranking"])
    token = site.token("a", "nlu")
    with site.serving("--no-workers"):
        held = answer_one(site, token, "nlu")
    systems = correct_and_judge(site)
    words = [f"{word} {number % 3} {number % 2} 1 {number / 8}" for number, word in enumerate(samples.TOPICS)]
    (site.folder / "v.txt").write_text("\n".join(words))
    site.run("vectors", "add", "v", "v.txt")

    runs = []
    for slug, models in SMALL.items():
        asked = records[slug][:3]
        for model in models:
            run = json.loads(
                site.run("train", slug, "--model", model, "--json", *SIZES.get(model, "").split())
            )
            lines = site.run("predict", slug, samples.write(site.folder / "a.jsonl", asked)).splitlines()
            runs.append(
                run | {"project": slug, "records": asked, "predictions": list(map(json.loads, lines))}
            )
    exports = {slug: site.export(slug) for slug in SMALL}
    site.run("promote", "nlu", runs[0]["run"])
    found = {"token": token, "held": held, "runs": runs, "exports": exports, "systems": systems}
    return found | {"worker": make_crowd(site)}


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, tarfile.open(sys.argv[1], "w:xz") as archive:
        site = Installation(Path(folder))
        site.environment["PYTHONPATH"] = str(Path.cwd())
        (site.folder / "expected.json").write_text(json.dumps(make(site)))
        for name in ("expected.json", "home/marubatsu.sqlite3", "home/files"):
            archive.add(site.folder / name, name, filter=anonymous)
