"""Store a small synthetic installation, with what its own version says about it.

In a checkout of that version: PYTHONPATH=. python PATH/TO/make.py OUTPUT.tar.xz
"""

import json
import sys
import tarfile
import tempfile
import urllib.request
import uuid
from pathlib import Path

from tests import samples
from tests.installation import Installation

SMALL = {"nlu": ["attention-rnn", "fast"], "ranking": ["lstm-encoder"]}
SIZES = {
    "attention-rnn": "--set hidden_size=16 --set attention_size=8 --set vector_size=16 --set epochs=8",
    "lstm-encoder": "--set encoder_size=8 --set ranker_size=8 --set epochs=3 --vectors v",
}


def post(url, token, body):
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)


def make(site):
    records = {
        "nlu": samples.with_splits(samples.labelled_utterances(60)),
        "ranking": samples.with_splits(samples.labelled_contexts(50)),
    }
    site.load("nlu", [*records["nlu"], samples.utterance("answered"), samples.utterance("held", "那覇まで")])
    site.load("ranking", records["ranking"])
    token = json.loads(site.run("user", "add", "a", "--project", "nlu", "--role", "researcher", "--json"))[
        "token"
    ]
    with site.serving("--no-workers"):
        work = post(f"{site.url}/api/v1/projects/nlu/work/", token, {})
        body = {
            "request_id": str(uuid.uuid4()),
            "answer": {"intent": "Weather", "slots": [samples.span(0, 2)]},
        }
        held = post(f"{site.url}/api/v1/assignments/{work['assignment']}/answer/", token, body)["next"]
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
    return {"token": token, "held": held["assignment"], "runs": runs, "exports": exports}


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
