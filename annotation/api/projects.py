"""Projects and their settings."""

from dataclasses import asdict

from django.db.models import QuerySet
from rest_framework import serializers

from annotation.api.form_bodies import FormBody, fields_of
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply, Values, returns
from annotation.assistance.held_out import Precision, precision_of
from annotation.core import Json
from annotation.core.problems import located
from annotation.datasets.splitting import deal_again
from annotation.forms.editing import editing
from annotation.forms.filling import changed_options
from annotation.forms.projects import NewProjectForm, SettingsForm
from annotation.projects.members import projects_of
from annotation.projects.models import Project, Role
from annotation.projects.rights import create_project, require_creator
from annotation.quality import progress
from annotation.quality.pace import Pace, pace_of
from annotation.quality.progress import Counts
from annotation.quality.reconfiguring import save_settings
from annotation.results.next_steps import Step, next_steps
from annotation.work.marks import unscored_items


class ProjectSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(source="kind_name")

    class Meta:
        model = Project
        fields = ["slug", "name", "kind", "guideline", "guideline_version", "synthetic"]


class SettingsSerializer(serializers.ModelSerializer):
    train_share = serializers.IntegerField()
    rules = serializers.SerializerMethodField(help_text="The settings that only this kind of task has.")

    class Meta:
        model = Project
        fields = [*SettingsForm.Meta.fields, "train_share", "rules"]

    @returns(Values)
    def get_rules(self, project: Project) -> Json:
        return asdict(project.rules)


class Overview(Reply):
    splits: dict[str, Counts]
    """Also under `all`."""
    seats: dict[str, int]
    """By state."""
    tallies: dict[str, int]
    """The kind's own counts."""
    unscored: int
    warnings: list[str]
    next_steps: list[Step]
    """What is due, the most pressing first. Each `url` is that of a page."""
    pace: Pace
    precision: list[Precision]
    """How exact an accuracy on test and dev is, and how many `more` labels would give `margin_then`."""


@fields_of(NewProjectForm, optional=["name"], renamed={"kind_name": "kind"})
class NewProject(FormBody):
    """Its `name` is by default its `slug`."""


@fields_of(SettingsForm, optional=True)
class SettingsChanges(FormBody):
    """`train_share` is by default what the other two leave."""

    rules: Json = {}
    deal_again: bool = False
    """Give the new shares to the items that were split by hash. Only before the first run."""


@operation(ProjectSerializer, paged=True)
def own(call: Call) -> QuerySet[Project]:
    """The projects that you belong to."""
    return projects_of(call.user).order_by("-pk")


@operation(ProjectSerializer, status=201)
def create(call: Call, body: NewProject) -> Project:
    """Create a project, if your account may."""
    require_creator(call.user)
    form = body.fill(NewProjectForm(), name=body.given["slug"])
    return create_project(form.instance, call.user)


@operation(ProjectSerializer, Role.ANNOTATOR)
def one(call: Call) -> Project:
    """A project and its guideline."""
    return call.project


@operation(Overview)
def overview(call: Call) -> Json:
    """How far the labelling is, when it will be done, and what to do next."""
    project = call.project
    splits, seats = progress.split_counts(project), progress.seat_counts(project)
    left = seats["leased"] + seats["open"]
    return {
        "splits": {split: asdict(counts) for split, counts in splits.items()},
        "seats": seats,
        "next_steps": [asdict(step) for step in next_steps(project, splits, left)],
        "pace": asdict(pace_of(project, left)),
        "precision": [asdict(each) for each in precision_of(project)],
        "tallies": progress.tallies(project),
        "unscored": unscored_items().filter(project=project).count(),
        "warnings": project.kind.warnings(project),
    }


@operation(SettingsSerializer)
def settings(call: Call) -> Project:
    """A project's settings."""
    return call.project


@operation(SettingsSerializer)
def change_settings(call: Call, body: SettingsChanges) -> Project:
    """Change the settings that are given."""
    project = call.project
    with editing(project):
        body.fill(SettingsForm(None, project), train_share=None)
        with located(field="rules"):
            project.rule_values = changed_options(project.rules, body.rules)
        save_settings(project, call.user)
        if body.deal_again:
            deal_again(project, call.user)
    return project
