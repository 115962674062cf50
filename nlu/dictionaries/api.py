"""Dictionaries in the API."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Id, Query, Upload
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, Rows, operation, resource
from annotation.api.replies import Reply
from annotation.core import Json
from annotation.projects.models import Project
from nlu.dictionaries import reading, storing
from nlu.dictionaries.forms import DictionaryForm
from nlu.models import Entry


class ListedDictionary(Reply):
    id: int
    name: str
    phrases: int
    slots: dict[str, int]
    """The phrases of each. `*` has the synonyms, which give a value to any slot."""


class Dictionaries(Reply):
    dictionaries: list[ListedDictionary]


class AddedDictionary(ListedDictionary):
    new_slots: list[str]
    other_values: list[str]
    """Phrases that are listed again with another value. The first one stands."""


class EntrySerializer(serializers.ModelSerializer):
    class Meta:
        model = Entry
        fields = ["id", "dictionary", "slot", "phrase", "value"]


@fields_of(DictionaryForm)
class NewDictionary(Upload, FormBody):
    pass


class PhraseSearch(Query):
    q: str = ""
    """A part of the phrase or of the value."""
    dictionary: Id | None = None


@operation(Dictionaries)
def all_dictionaries(call: Call) -> Json:
    """Newest first."""
    return {"dictionaries": storing.summaries(_project(call))}


@operation(AddedDictionary, status=201)
def add_dictionary(call: Call, body: NewDictionary) -> storing.Added:
    """Add a table of slot, phrase and value, or Rasa's lookup tables and synonyms."""
    project = _project(call)
    return body.fill(DictionaryForm({})).save(project)


@operation(AddedDictionary, status=201)
def take_from_train(call: Call) -> storing.Added:
    """List the spans that are tagged in train, in place of those that were taken earlier."""
    return storing.add(call.project, storing.FROM_TRAIN, reading.from_train(_project(call)))


@operation()
def remove_dictionary(call: Call, pk: int) -> None:
    """The models that were trained with it keep their copy."""
    storing.remove(get_object_or_404(storing.dictionaries(_project(call)), pk=pk), call.user)


@operation(EntrySerializer, paged=True)
def phrases(call: Call, query: PhraseSearch) -> Rows:
    """The entries of all the dictionaries, or of one."""
    found = storing.search(_project(call), query.q, query.dictionary)
    return Rows(found, lambda page: storing.shown(call.project, page))


@operation()
def remove_phrase(call: Call, pk: int) -> None:
    """Take one entry out of its dictionary."""
    get_object_or_404(storing.search(_project(call)), pk=pk).delete()


def _project(call: Call) -> Project:
    if call.project.kind_name != "nlu":
        raise Http404
    return call.project


_P = "projects/<str:slug>"

ROUTES = [
    resource(f"{_P}/dictionaries/", "dictionaries", get=all_dictionaries, post=add_dictionary),
    resource(f"{_P}/dictionaries/from-train/", "dictionary-from-train", post=take_from_train),
    resource(f"{_P}/dictionaries/<int:pk>/", "dictionary", delete=remove_dictionary),
    resource(f"{_P}/phrases/", "phrases", get=phrases),
    resource(f"{_P}/phrases/<int:pk>/", "phrase", delete=remove_phrase),
]
