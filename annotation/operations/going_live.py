"""Promotions and rollbacks, with their entries in the audit log."""

from django.db import transaction

from annotation.accounts.models import User
from annotation.inference import promoting
from annotation.inference.models import Promotion
from annotation.operations import audit
from annotation.projects.models import Project
from annotation.training.models import Run


@transaction.atomic
def promote(run: Run, user: User | None = None, replacing: int | None = None) -> Promotion:
    promotion = promoting.promote(run, user, replacing)
    audit.record(user, "promote", run.project, run.title)
    return promotion


@transaction.atomic
def roll_back(project: Project, user: User | None = None, replacing: int | None = None) -> Promotion:
    promotion = promoting.roll_back(project, user, replacing)
    audit.record(user, "roll back", project, promotion.run.title)
    return promotion
