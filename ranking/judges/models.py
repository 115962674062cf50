from typing import TypedDict

from django.db import models
from django.utils.translation import gettext_lazy as _

from annotation.core.text import MAX_NAME
from annotation.projects.models import Item, Project

MAX_JUDGE_NAME = 100


class Source(models.TextChoices):
    FILE = "file", _("A file")
    RUN = "run", _("A run")
    LLM = "llm", _("A language model")


class Example(TypedDict):
    """A gold reply in a prompt. Its text stays with its item, so that masking and withdrawal reach it."""

    item: int
    candidate: str
    digest: str
    grade: str


class Prompt(TypedDict):
    instructions: str
    guideline_version: int
    examples: list[Example]


class Judge(models.Model):
    """A model that grades replies. It is no member, so it can take no seat and cast no vote."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=MAX_JUDGE_NAME)
    source = models.CharField(max_length=10, choices=Source)
    gives_grades = models.BooleanField(default=True)  # else scores, on a scale of its own
    run_number = models.BigIntegerField(null=True)  # the judgments outlive the run
    endpoint = models.CharField(max_length=MAX_NAME, blank=True)  # the operator's name for it
    model = models.TextField(blank=True)  # the run's, or the endpoint's
    prompt = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="judge_name_once")]

    @property
    def llm_prompt(self) -> Prompt:
        """Only a language model has one."""
        assert self.prompt
        return self.prompt

    @property
    def maker(self) -> str:
        """Which run or language model it is."""
        if self.source == Source.RUN:
            return f"#{self.run_number} {self.model}"
        return f"{self.endpoint} ({self.model})" if self.source == Source.LLM else ""


class Judgment(models.Model):
    """What a judge said of one reply. With neither a grade nor a score, its answer could not be read."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="judgments", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    candidate = models.CharField(max_length=MAX_NAME)
    digest = models.CharField(max_length=24)  # of the texts that were judged: it counts only while they stand
    grade = models.CharField(max_length=1, blank=True)
    score = models.FloatField(null=True)
    unread = models.TextField(blank=True)  # the beginning of an answer that held no grade

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "item", "candidate"], name="judged_once")]


class Taught(models.Model):
    """An item that a judge was trained or prompted with. Its votes say nothing of how good the judge is."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="taught", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["judge", "item"], name="taught_once")]
