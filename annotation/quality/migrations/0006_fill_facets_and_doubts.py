from typing import Any

from django.db import migrations


def score_again(apps: Any, schema_editor: Any) -> None:
    """Stored scores lack the new columns."""
    apps.get_model("projects", "Item")._base_manager.update(scored_version=0)


def keep_doubts(apps: Any, schema_editor: Any) -> None:
    """They were kept in the job's result, one for the whole label."""
    doubt, items = apps.get_model("quality", "Doubt"), apps.get_model("projects", "Item")._base_manager
    done = apps.get_model("jobs", "Job").objects.filter(task="doubts", state="done").order_by("pk")
    for result in dict(done.values_list("project", "result")).values():
        found = {each.pop("item"): each for each in (result or {}).get("doubts", ())}
        still_there = items.filter(pk__in=found).values_list("pk", flat=True)
        doubt.objects.bulk_create(doubt(item_id=pk, part="", **found[pk]) for pk in still_there)


class Migration(migrations.Migration):
    dependencies = [("quality", "0005_facets_and_doubts"), ("jobs", "0004_worker_process")]
    operations = [
        migrations.RunPython(score_again, migrations.RunPython.noop),
        migrations.RunPython(keep_doubts, migrations.RunPython.noop),
    ]
