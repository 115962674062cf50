from django.utils import timezone


def let_leases_end(project):
    project.assignments.filter(state="leased").update(expires_at=timezone.now())
