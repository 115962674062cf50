from typing import Any

from django.db import migrations
from django.db.models import F


def mark_all(apps: Any, schema_editor: Any) -> None:
    """Stored scores lack the tally of contested candidates."""
    apps.get_model("projects", "Item").in_use.update(version=F("version") + 1)


class Migration(migrations.Migration):
    dependencies = [("quality", "0001_initial"), ("projects", "0003_find_personal_details")]
    operations = [migrations.RunPython(mark_all, migrations.RunPython.noop)]
