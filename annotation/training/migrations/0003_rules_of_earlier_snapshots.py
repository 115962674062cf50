from django.apps.registry import Apps
from django.db import migrations


def keep_rules(apps: Apps, schema_editor: object) -> None:
    """The first release kept no rules with a snapshot. Its project's are the nearest, until they change."""
    for project in apps.get_model("projects", "Project").objects.all():
        project.snapshots.filter(rule_values=None).update(rule_values=project.rule_values)


class Migration(migrations.Migration):
    dependencies = [("training", "0002_workbench")]

    operations = [migrations.RunPython(keep_rules, migrations.RunPython.noop)]
