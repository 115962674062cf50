"""For each operation, the rows that its address may name and a request that it accepts."""

import json
import uuid

from annotation.operations.models import Deletion
from annotation.quality import reviewing
from nlu.models import Entry
from tests.samples import context, utterance

CHAT = {"id": "d", "turns": ["こんにちは", "どうも", "元気ですか", "はい"]}


def ids_for(path, project, user, sort):
    """Those of the rows that are there now, by the word before `{id}`."""
    rows = {
        "assignments": project.assignments.filter(member__user=user),
        "answers": reviewing.counted_answers(project),
        "final": project.items.filter(decision__isnull=False),
        "members": project.members.exclude(user=user),
        "tokens": user.tokens.filter(name="spare"),
        "deleted": Deletion.objects,
        "phrases": Entry.objects.filter(dictionary__project=project),
        "{sort}": getattr(project, sort),
    }
    word = path.partition("/{id}")[0].rpartition("/")[2]
    found = rows[word] if word in rows else getattr(project, word)
    return list(found.order_by("pk").values_list("pk", flat=True))


def request_for(name, project, get, pk):
    """The body or query of the operation of that name. `get` asks the API, as a script would."""
    record = utterance("new", "那覇の天気") if project.kind_name == "nlu" else context("new")
    runs = list(project.runs.filter(job__state="done").order_by("-pk").values_list("pk", flat=True)) or [0]

    def answer(path):
        shown = get(f"{path}/{pk}/").get("item", {})
        grades = {"grades": {each["id"]: "O" for each in shown.get("candidates", ())}}
        sent = {"intent": "Weather", "slots": []} if project.kind_name == "nlu" else grades
        return {"request_id": str(uuid.UUID(int=project.assignments.count() * 1000 + pk)), "answer": sent}

    def first(path, rows, pick):
        return next(map(pick, get(f"projects/p/{path}").get(rows, ())), 0)

    def while_idle(request):
        project.jobs.filter(task="group-utterances").delete()
        return request

    requests = {
        "discovery_make_groups": lambda: while_idle({}),
        "discovery_split": lambda: while_idle({}),
        "discovery_merge": lambda: while_idle(
            {"groups": [each.pk for each in project.groups.order_by("pk")[:2]]}
        ),
        "discovery_name": lambda: {
            "intent": "Weather",
            "lines": [first(f"groups/{pk}/", "lines", lambda line: line["item"])],
        },
        "labelling_answer": lambda: answer("assignments"),
        "labelling_decide": lambda: answer("projects/p/answers"),
        "labelling_edit_label": lambda: answer("projects/p/final"),
        "labelling_flag": {"comment": "変です"},
        "inference_predict": record,
        "inference_send_bad_case": record,
        "inference_promote": {"run": runs[0], "force": True},
        "projects_create": {"slug": "天気", "kind": "nlu"},
        "projects_change_settings": {"overlap": 2},
        "imports_start": {"files": [json.dumps(record).encode()]},
        "imports_preview": {"files": ["text,intent\n天気は,Weather\n".encode()]},
        "recognising_recognise": {"files": [json.dumps(record).encode()]},
        "imports_mine": {"files": [json.dumps(CHAT).encode()]},
        "items_decide": lambda: {"answer": first(f"items/{pk}/", "answers", lambda row: row["id"])},
        "items_correct": {
            "label": {"intent": "Weather"} if project.kind_name == "nlu" else {"grades": {"r0": "O"}}
        },
        "editing_add_item": record | {"id": "by-hand"},
        "editing_edit": {"meta": {"checked": True}},
        "editing_add_candidate": {"text": "足した返事"},
        "assistance_queue_sample": {"split": "test"},
        "bulk_preview": {"action": "review", "filter": "split=test"},
        "bulk_act": {"action": "review", "filter": "split=test"},
        "inconsistencies_settle": lambda: {
            "sort": "leaks",
            "id": str(first("inconsistencies/?sort=leaks", "results", lambda group: group["id"])),
            "choice": "withdraw-test",
        },
        "gold_change_rules": {"rules": {}},
        "privacy_act": {"action": "allow", "items": [project.items.earliest("pk").pk]},
        "privacy_choose": {"action": "allow", "texts": ["@someone"]},
        "campaigns_create": {"name": "c", "rate": 1, "budget": 9},
        "campaigns_collect": {"codes": ["ABC"]},
        "runs_start": {"model": "fast"},
        "runs_add_outside": {"name": "rival", "file": b"{}"},
        "results_compare": {"first": runs[-1], "second": runs[0]},
        "results_review_example": {"id": "u20" if project.kind_name == "nlu" else "c20"},
        "vectors_add": {"name": "added", "file": b"a 1 0\n"},
        "vectors_train": {"name": "trained", "corpora": [b"a b\n"]},
        "vectors_inspect": {"word": "<b>x</b>"},
        "judges_start": {"name": "new", "file": b"{}"},
        "tokens_rename": {"name": "spare"},
        "upkeep_purge": lambda: {
            "slug": Deletion.objects.filter(pk=pk).values_list("slug", flat=True).first()
        },
        "pins_pin": {"item": project.items.earliest("pk").pk},
        "pins_set_threshold": {"threshold": 0.3},
        "dictionaries_add_dictionary": {"file": "slot,phrase\ncity,那覇\n".encode()},
        "nlu_add": {"name": "unused"},
        "nlu_merge": lambda: {"into": project.slots.earliest("pk").pk},
    }
    found = requests.get(name, {})
    return found() if callable(found) else found
