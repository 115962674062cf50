from django.utils import timezone

from annotation.db import locks
from annotation.projects.models import Item


def let_leases_end(project):
    project.assignments.filter(state="leased").update(expires_at=timezone.now())


def act(project, action, *keys, **values):
    """A bulk action on ticked items, by `project.boss`. Gives its change."""
    pks = Item.objects.filter(project=project, key__in=keys).values_list("pk", flat=True)
    body = {"action": action, "filter": "ids=" + ",".join(map(str, pks)), **values}
    reply = project.boss.post(f"projects/{project.slug}/bulk/", body)
    assert reply.status_code < 300, reply.text
    return project.changes.latest("pk")


def during_the_next_wait(monkeypatch, action):
    """The action comes between all that a request has read so far and its lock."""
    lock = locks.lock

    def overtaken(*given, **named):
        monkeypatch.setattr(locks, "lock", lock)
        action()
        lock(*given, **named)

    monkeypatch.setattr(locks, "lock", overtaken)
