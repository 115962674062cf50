"""Predictions, promotion and bundles."""

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation.api.bodies import Body, Id, NativeRecord, Query
from annotation.api.operations import Call, operation
from annotation.api.replies import Reply
from annotation.api.schema import FILE
from annotation.core import Json
from annotation.core.problems import Problem
from annotation.inference import client, pinning, playground, promoting
from annotation.inference.models import Promotion
from annotation.results.files import bundle_response
from annotation.training.runs import find_run, finished_runs


class PromotionSerializer(serializers.ModelSerializer):
    by = serializers.CharField(allow_null=True, help_text="Null for a command.")

    class Meta:
        model = Promotion
        fields = ["run", "is_rollback", "by", "created_at"]


class SentItemSerializer(serializers.Serializer):
    item = serializers.IntegerField()
    is_new = serializers.BooleanField()


class Prediction(Reply):
    """It also has the kind's own fields: `scores`, or `intent` and `slots`."""

    id: str
    confidence: float | None = None
    unsure: bool | None = None
    """Whether its chance of being right is below the run's threshold. It has its answer all the same."""
    run: int
    live: bool
    """False where no run has been promoted, and the newest model stood in."""


class PredictionOptions(Query):
    run: Id | None = None
    """Instead of the live one."""
    attention: bool = False
    """Add `attention`, a row of weights for each word, if the model has any."""


class Rollback(Body):
    replacing: Id | None = None
    """Refuse unless this run is live; 0 for none."""


class NewPromotion(Rollback):
    run: Id
    force: bool = False
    """Though it breaks pinned cases."""


@operation(Prediction)
def predict(call: Call, body: NativeRecord, query: PredictionOptions) -> Json:
    """The live model's prediction for one native record."""
    run = promoting.run_to_use(call.project, query.run)
    prediction = client.predict(run, body.model_extra, query.attention)
    return prediction | {"run": run.pk, "live": run == promoting.live_run(call.project)}


@operation(SentItemSerializer)
def send_bad_case(call: Call, body: NativeRecord) -> Json:
    """Send a record to the annotators as a training item, unless dev or test holds its text."""
    item, is_new = playground.send_to_annotators(call.project, body.model_extra)
    return {"item": item.pk, "is_new": is_new}


@operation(PromotionSerializer, paged=True)
def history(call: Call) -> QuerySet[Promotion]:
    """Promotions and rollbacks, newest first. The first names the live run."""
    return call.project.promotions.select_related("by")


@operation(PromotionSerializer, status=201)
def promote(call: Call, body: NewPromotion) -> Promotion:
    """Make a run live. It is refused if the run breaks a pinned case."""
    run = find_run(call.project, body.run)
    tried = [each.case.pin.pk for each in pinning.check(run).outcomes]
    try:
        return promoting.promote(run, call.user, body.replacing, tried if body.force else ())
    except promoting.BreaksPins as problem:
        problem.advice = Problem("To promote it all the same, send “force”.")
        raise


@operation(PromotionSerializer, status=201)
def roll_back(call: Call, body: Rollback) -> Promotion:
    """Bring back the run that was live before."""
    return promoting.roll_back(call.project, call.user, body.replacing)


@operation(FILE)
def bundle(call: Call, pk: int) -> HttpResponseBase:
    """A run's model, as a zip that predicts from Python with no database."""
    return bundle_response(get_object_or_404(finished_runs(call.project), pk=pk), call.user)
