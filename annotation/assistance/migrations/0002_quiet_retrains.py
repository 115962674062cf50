from typing import Any

from django.db import migrations, models


def keep_import_order(apps: Any, schema_editor: Any) -> None:
    """Only new projects get the new defaults."""
    options = apps.get_model("assistance", "Options")
    without = apps.get_model("projects", "Project").objects.exclude(pk__in=options.objects.values("project"))
    options.objects.bulk_create(options(project=project) for project in without)


class Migration(migrations.Migration):
    dependencies = [("assistance", "0001_initial")]

    operations = [
        migrations.AlterField(
            model_name="options",
            name="active_learning",
            field=models.BooleanField(
                default=False,
                help_text=(
                    "First the typical training items of each group, then those that the model is unsure of."
                ),
                verbose_name="Hand out the most useful items first",
            ),
        ),
        migrations.AddField(
            model_name="options",
            name="quiet_retrains",
            field=models.BooleanField(
                default=False,
                help_text="A quick model learns from the new labels in the background, and is then thrown away.",
                verbose_name="Keep that order up to date with quiet retrains",
            ),
        ),
        migrations.RunPython(keep_import_order, migrations.RunPython.noop),
    ]
