"""Gold items, and the bar that people must meet on them."""

from dataclasses import asdict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Body
from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.api.replies import OfKind, Reply, typed
from annotation.core import Json
from annotation.core.problems import located
from annotation.crowd.campaigns import gold_warnings
from annotation.forms.crowd import GoldForm
from annotation.forms.editing import editing
from annotation.forms.filling import changed_options
from annotation.kinds.gold import GoldRules
from annotation.projects.models import Project
from annotation.quality import gold_items
from annotation.work.models import Gold


class GoldSerializer(serializers.ModelSerializer):
    right = serializers.IntegerField(help_text="Of all who answered it.")
    judged = serializers.IntegerField()
    value = typed(OfKind)

    class Meta:
        model = Gold
        fields = ["item", "use", "explanation", "value", "right", "judged"]


class GoldSettings(Reply):
    rules: GoldRules
    warnings: list[str]


@fields_of(GoldForm)
class NewGold(FormBody):
    pass


class GoldRulesChanges(Body):
    rules: Json


@operation(GoldSerializer, paged=True)
def all_gold(call: Call) -> QuerySet[Gold]:
    """The gold items."""
    return gold_items.with_marks(call.project)


@operation(GoldSerializer)
def make(call: Call, pk: int, body: NewGold) -> Gold:
    """Make an item's agreed label a known answer, or change how a gold item is used."""
    with editing(call.project):
        item = get_object_or_404(call.project.items, pk=pk)
        gold_items.make_gold(item, **body.fill(GoldForm()).cleaned_data)
        return gold_items.with_marks(call.project).get(item=item)


@operation()
def remove(call: Call, pk: int) -> None:
    """Make a gold item an ordinary one again."""
    gold_items.remove_gold(get_object_or_404(call.project.items, pk=pk))


@operation(GoldSettings)
def rules(call: Call) -> Json:
    """How much gold is handed out, and how it judges people."""
    return _rules(call.project)


@operation(GoldSettings)
def change_rules(call: Call, body: GoldRulesChanges) -> Json:
    """Change the rules that are given."""
    with editing(call.project), located(field="rules"):
        gold_items.save_rules(call.project, changed_options(call.project.gold_rules, body.rules), call.user)
    return _rules(call.project)


def _rules(project: Project) -> Json:
    return {"rules": asdict(project.gold_rules), "warnings": gold_warnings(project)}
