"""The demo: synthetic projects, two accounts and first trainings. A kind lists its part in its `demo`."""

from importlib import import_module

from django.db import transaction
from django.utils.crypto import get_random_string

from annotation.accounts.users import ensure_user
from annotation.core.problems import Problem
from annotation.datasets.importing import add_records
from annotation.evaluation.experiments import queue_run
from annotation.kinds.demo import Demo
from annotation.kinds.protocol import TaskKind
from annotation.projects.kinds import all_kinds
from annotation.projects.members import add_member
from annotation.projects.models import Project, Role
from annotation.training.recipes import Recipe

_EASY_TO_READ = "abcdefghjkmnpqrstuvwxyz23456789"


@transaction.atomic
def set_up_demo() -> dict[str, str]:
    """Passwords by user name. They are new at every start, while the projects keep their work."""
    projects = [
        Project.objects.filter(slug=demo.slug).first() or _create(kind, demo)
        for kind in all_kinds().values()
        for demo in import_module(f"{kind.name}.demo").DEMOS
    ]
    passwords = {}
    for role in (Role.RESEARCHER, Role.ANNOTATOR):
        user = ensure_user(f"demo-{role}")
        passwords[user.username] = get_random_string(14, _EASY_TO_READ)
        user.set_password(passwords[user.username])
        user.save()
        for project in projects:
            if not project.synthetic:
                raise Problem(
                    "The demo needs the name “{slug}”, which a real project has.", slug=project.slug
                )
            add_member(project, user, role)
    return passwords


def sample_files() -> dict[str, str]:
    """The text of each file that the tutorials use, by its name."""
    return {
        name: text for kind in all_kinds() for name, text in import_module(f"{kind}.demo").samples().items()
    }


def _create(kind: TaskKind, demo: Demo[Project]) -> Project:
    project = Project.objects.create(
        slug=demo.slug, name=demo.name, guideline=demo.guideline, kind_name=kind.name, synthetic=True
    )
    if demo.set_up:
        demo.set_up(project)
    add_records(project, demo.records())
    if demo.is_trained:
        queue_run(project, Recipe(model=next(iter(kind.models))))
    return project
