import hashlib
import json
from typing import Any

from django.db import migrations
from django.db.models import Count


def digest_texts(apps: Any, schema_editor: Any) -> None:
    """Stored items keep their own seats. They only learn how often their text occurs."""
    items, last = apps.get_model("projects", "Item")._base_manager.order_by("pk"), 0
    with schema_editor.connection.cursor() as cursor:
        while rows := list(items.filter(pk__gt=last).values_list("pk", "unmasked", "content")[:1000]):
            digests = [(_digest(unmasked or content), pk) for pk, unmasked, content in rows]
            cursor.executemany("UPDATE projects_item SET text_digest = %s WHERE id = %s", digests)
            last = rows[-1][0]
        counts = (
            items.filter(withdrawn=False).order_by().values("project", "text_digest").annotate(n=Count("pk"))
        )
        cursor.executemany(
            "UPDATE projects_item SET occurrences = %s WHERE project_id = %s AND text_digest = %s",
            list(counts.filter(n__gt=1).values_list("n", "project", "text_digest")),
        )


def _digest(content: Any) -> str:
    identity = (
        {
            "context": [[turn["speaker"], turn["text"]] for turn in content["context"]],
            "candidates": [candidate["text"] for candidate in content["candidates"]],
        }
        if "candidates" in content
        else {"text": content["text"]}
    )
    return hashlib.blake2b(json.dumps(identity).encode(), digest_size=12).hexdigest()


class Migration(migrations.Migration):
    dependencies = [("projects", "0011_copies")]
    operations = [migrations.RunPython(digest_texts, migrations.RunPython.noop)]
