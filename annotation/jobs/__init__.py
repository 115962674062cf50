"""Long work, done by Celery workers or in the foreground by a command."""
