"""Which replies a language model has still to be asked about."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from annotation.privacy.screening import choices_of
from annotation.projects.models import Privacy, Project
from annotation.quality.batching import item_batches
from ranking.judges import storing
from ranking.judges.llm import prompts
from ranking.judges.llm.endpoints import Endpoint, find_endpoint
from ranking.judges.models import Judge, Source
from ranking.judges.reading import Said, digests, said_of
from ranking.judges.storing import Judged


class Place(NamedTuple):
    item: int
    candidate: str


@dataclass
class Plan:
    to_ask: dict[str, list[Place]] = field(default_factory=dict)
    """By the digest of their texts: the same reply to the same context takes one request."""
    to_copy: list[Judged] = field(default_factory=list)
    """Replies whose text the judge has already graded elsewhere."""
    taught: set[int] = field(default_factory=set)
    kept: int = 0
    held_back: int = 0
    characters: int = 0


class Preview(TypedDict):
    endpoint: str
    host: str
    model: str
    requests: int
    characters: int
    """In all the requests together."""
    replies: int
    """Those that will get a judgment."""
    kept: int
    """Replies that are not sent again."""
    held_back: int
    """Replies in items with a personal detail that no one has looked at."""
    discarded: int
    """Judgments that replacing the judge would delete."""
    messages: list[prompts.Message]
    """The first request."""


def judge_at(project: Project, name: str, endpoint: Endpoint) -> Judge:
    return Judge(
        project=project,
        name=name,
        source=Source.LLM,
        endpoint=endpoint.name,
        model=endpoint.settings.model,
        prompt=prompts.write_prompt(project),
    )


def plan_for(judge: Judge, retry: bool = False) -> Plan:
    """The judge need not be stored yet. With `retry`, an answer that could not be read counts as none."""
    plan, known, sizes = Plan(), dict[str, Said](), dict[str, int]()
    examples = {example["digest"] for example in judge.llm_prompt["examples"]}
    plan.taught = {example["item"] for example in judge.llm_prompt["examples"]}
    for batch in item_batches(judge.project.items.all()):
        stored = said_of(judge, batch) if judge.pk else {}
        for item in batch:
            texts = digests(item)
            context = sum(len(turn["text"]) for turn in item.content["context"])
            if examples.intersection(texts.values()):
                plan.taught.add(item.pk)
            for candidate in item.content["candidates"]:
                key = candidate["id"]
                if (said := stored.get(item.pk, {}).get(key)) and not (retry and said.is_missing):
                    known[texts[key]] = said
                    plan.kept += 1
                elif item.privacy == Privacy.SUSPECT:
                    plan.held_back += 1
                else:
                    plan.to_ask.setdefault(texts[key], []).append(Place(item.pk, key))
                    sizes[texts[key]] = context + len(candidate["text"])
    for digest in known.keys() & plan.to_ask.keys():
        plan.to_copy += [Judged(*place, digest, known[digest]) for place in plan.to_ask.pop(digest)]
    plan.characters = sum(sizes[digest] for digest in plan.to_ask)
    return plan


def preview(project: Project, name: str, llm: str, replace: bool = False, retry: bool = False) -> Preview:
    """What would be sent. It sends and stores nothing."""
    endpoint = find_endpoint(llm)
    wanted = judge_at(project, name, endpoint)
    judge = wanted if replace else storing.continued(wanted) or wanted
    plan, choices = plan_for(judge, retry), choices_of(project)
    messages = prompts.opening(project, judge.llm_prompt, choices)
    characters = plan.characters + len(plan.to_ask) * prompts.size_of(messages)
    for [first, *_] in list(plan.to_ask.values())[:1]:
        messages.append(prompts.question(project.items.get(pk=first.item), first.candidate, choices))
    earlier = project.judges.filter(name=name).first() if replace else None
    return {
        "endpoint": endpoint.name,
        "host": endpoint.host,
        "model": endpoint.settings.model,
        "requests": len(plan.to_ask),
        "characters": characters,
        "replies": sum(map(len, plan.to_ask.values())) + len(plan.to_copy),
        "kept": plan.kept,
        "held_back": plan.held_back,
        "discarded": earlier.judgments.count() if earlier else 0,
        "messages": messages,
    }
