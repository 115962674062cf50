"""A project with one of everything, all under hostile names and texts, and every address in it."""

from django.urls import get_resolver, reverse
from django.utils import timezone

from annotation.crowd import entering
from annotation.evaluation import pins
from annotation.files.sources import Source
from annotation.jobs.attempts import Progress
from annotation.quality import gold_items, reviewing
from annotation.quality.statistics import STATISTICS_TASK, request_statistics
from annotation.training.vectors import add_vectors
from annotation.work import labelling
from benchmarks.pages import routes
from nlu.dictionaries import storing as dictionaries
from nlu.dictionaries.reading import Listed
from ranking.judges import storing
from ranking.judges.reading import Said, digests
from tests.samples import HOSTILE, labelled_contexts, labelled_utterances, span, utterance, votes, with_splits
from tests.stored_runs import prefers, right, stored_run
from tests.working import do_job

ROUTES = dict(routes(get_resolver()))
RUN_PAGES = ["run", "examples", "curve", "promote", "bundle", "threshold"]


def furnish(kind, load, folder, size=40):
    if kind == "nlu":
        annotations = [{"annotator": HOSTILE, "intent": HOSTILE, "slots": [span(0, 4, HOSTILE)]}]
        odd, records = (
            utterance(HOSTILE, HOSTILE + " @someone", annotations=annotations),
            labelled_utterances(size),
        )
        unlabelled = utterance("open")
    else:
        context = [{"speaker": "user", "text": HOSTILE + " @someone"}]
        odd = {
            "id": HOSTILE,
            "context": context,
            "candidates": [{"text": HOSTILE, "votes": votes("OOO", [HOSTILE, "b", "c"])}],
        }
        records = labelled_contexts(size)
        unlabelled = {"context": [{"speaker": "user", "text": "やあ"}], "candidates": [{"text": "どうも"}]}
    odd |= {"group": HOSTILE, "meta": {HOSTILE: HOSTILE}}
    project = load([*with_splits([odd, *records]), unlabelled], "--overlap", 1)
    project.name = project.guideline = HOSTILE
    project.save(update_fields=["name", "guideline"])
    study = project.studies.create()
    for _ in range(2):
        stored_run(project, right if kind == "nlu" else prefers(0))
    project.runs.filter(pk=project.runs.last().pk).update(study=study)
    (folder / "v.txt").write_text("<b>x</b> 1 0\n")
    add_vectors(HOSTILE, Source.at(folder / "v.txt"), 10, Progress(), project)
    item = project.items.earliest("pk")
    gold_items.make_gold(item, "practice", HOSTILE)
    reviewing.flag(item, project.members.earliest("pk"), HOSTILE)
    texts = dict.fromkeys(["name", "consent_text", "fixed_code"], HOSTILE)
    campaign = project.campaigns.create(
        **texts,
        currency="<b>",
        rate=1,
        budget=99,
        last_day=timezone.now().date(),
        is_open=True,
        collected=[[HOSTILE]],
    )
    labelling.claim(entering.enter(campaign, None, HOSTILE, 1, "127.0.0.1").worker.member, is_hired=True)
    if kind == "ranking":
        judge = project.judges.create(name=HOSTILE, source="file")
        storing.store(judge, [storing.Judged(item.pk, "r0", digests(item)["r0"], Said("X"))])
    else:
        dictionaries.add(project, HOSTILE, [Listed(HOSTILE, HOSTILE, HOSTILE)])
    pins.pin_item(item)
    request_statistics(project)
    do_job(project.jobs.get(task=STATISTICS_TASK).pk)
    return project


def addresses(project):
    """By route. A row that the project lacks gets number 1."""
    campaign = project.campaigns.get()
    rows = {
        **dict.fromkeys(RUN_PAGES, project.runs.first()),
        **dict.fromkeys(["campaign", "edit-campaign", "pay-sheet"], campaign),
        **dict.fromkeys(
            ["api-assignment", "api-answer", "api-skip", "api-flag"], project.assignments.get(state="leased")
        ),
        "item": project.items.earliest("pk"),
        "member-quality": project.members.earliest("pk"),
        "crowd-worker": campaign.participations.get(),
        "study": project.studies.get(),
        "vector-set": project.vectors.get(),
        **dict.fromkeys(["ranking:judge", "ranking:delete-judge"], project.judges.first()),
        "nlu:dictionary-file": project.dictionaries.first(),
        "nlu:intent": project.intents.first(),
        "nlu:slot": project.slots.first(),
    }
    found = {}
    for name, arguments in ROUTES.items():
        if name.partition(":")[0] in (name, project.kind_name):
            known = {"slug": project.slug, "key": campaign.key, "sort": "slots"}
            known["pk"] = rows[name].pk if rows.get(name) else 1
            found[name] = reverse(name, kwargs={each: known.get(each, "x") for each in arguments})
    return found
