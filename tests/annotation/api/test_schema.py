"""What the schema says of requests and replies, and that the forms are what check a request."""

from collections import defaultdict
from functools import cache

import pytest
from django.core.management import CommandError
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.plumbing import ComponentRegistry

from tests.samples import utterance

FREE_FORM = {"OfKind", "JobResult"}


@cache
def schema():
    return SchemaGenerator().get_schema(public=True)


def operations():
    return {each["operationId"]: each for path in schema()["paths"].values() for each in path.values()}


def untyped(part, place, seen):
    """The places at which any value, or any object, would do."""
    if "$ref" in part:
        name = part["$ref"].rpartition("/")[2]
        if name not in seen:
            seen.add(name)
            yield from untyped(schema()["components"]["schemas"][name], name, seen)
        return
    inner = [each for key in ("anyOf", "oneOf", "allOf", "prefixItems") for each in part.get(key, ())]
    inner += [part[key] for key in ("items", "additionalProperties") if isinstance(part.get(key), dict)]
    if not (inner or "properties" in part or "enum" in part) and part.get("type") in (
        None,
        "object",
        "array",
    ):
        yield place
    for each in inner:
        yield from untyped(each, place, seen)
    for name, each in part.get("properties", {}).items():
        yield from untyped(each, f"{place}.{name}", seen)


def test_only_a_kinds_or_a_users_own_json_is_untyped():
    seen, found = set(), set()
    for name, operation in operations().items():
        assert {"400", "401", "403", "404", "503", "507"} < operation["responses"].keys()
        for reply in operation["responses"].values():
            for media in reply.get("content", {}).values():
                found.update(untyped(media["schema"], name, seen))
    assert found == {*FREE_FORM, "ItemRecord.meta", "ItemTexts.meta", "MethodCounts.of_kind"}
    assert "409" in operations()["labelling_answer"]["responses"]


def test_a_body_shows_the_limits_and_defaults_of_its_form():
    bodies = schema()["components"]["schemas"]
    days, role = (bodies["NewInvitation"]["properties"][name] for name in ("days", "role"))
    assert (days["minimum"], days["maximum"], days["default"]) == (1, 365, 7)
    assert role["enum"] == ["annotator", "reviewer", "researcher"]
    assert bodies["NewCampaign"]["required"] == ["name", "rate", "budget"]
    assert bodies["NewCampaign"]["properties"]["items_per_worker"]["maximum"] == 100_000  # the model's
    assert bodies["NewProject"]["properties"]["kind"]["enum"] == ["ranking", "nlu"]


@pytest.mark.parametrize(
    ("page", "method", "path", "line", "field", "value"),
    [
        ("settings/", "patch", "settings/", "project p --set overlap=101", "overlap", 101),
        ("paper/", "post", "studies/", "reproduce p --seeds 11", "seeds", 11),
    ],
)
def test_a_limit_is_refused_in_the_same_words_everywhere(
    page, method, path, line, field, value, load, api, browser_of, command
):
    project = load([utterance()])
    [words] = browser_of(project).post(f"/p/p/{page}", {field: value}).context["form"].errors[field]
    assert api(project)(method, path, {field: value}, 400) == {"field": field, "detail": words}
    with pytest.raises(CommandError, match=words):
        command(*line.split())


def test_every_error_is_json_and_a_400_has_a_field(load, api):
    call = api(load([utterance()]))
    assert call("get", "items/-1/", status=404).keys() == {"detail"}
    assert call("post", "campaigns/", "{", 400)["field"] == ""
    assert call("post", "/projects/", {"slug": "q", "kind": "poems"}, 400)["field"] == "kind"
    assert call("get", "items/", {str(number): 1 for number in range(1001)}, 400)["field"] == ""
    assert call("get", "/projects/%00/", status=404)


def test_no_two_shapes_share_a_name(monkeypatch):
    """The schema would keep the first, and describe the other's replies wrongly."""
    shapes, register = defaultdict(set), ComponentRegistry.register_on_missing

    def noting(registry, component):
        shapes[component.name].add(tuple((component.schema or {}).get("properties", ())))
        register(registry, component)

    monkeypatch.setattr(ComponentRegistry, "register_on_missing", noting)
    for name, kept in SchemaGenerator().get_schema(public=True)["components"]["schemas"].items():
        shapes[name].add(tuple(kept.get("properties", ())))
    assert len(shapes) > 100
    assert {name: found for name, found in shapes.items() if len(set(map(frozenset, found))) > 1} == {}
