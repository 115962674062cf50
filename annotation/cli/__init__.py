"""The `marubatsu` command: Django's management commands, with ours in front."""

import os
import sys

import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands, load_command_class


def main() -> None:
    # Not setdefault: a variable left over from another Django project must not redirect ours.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.settings"
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(_overview())
    else:
        execute_from_command_line(["marubatsu", *sys.argv[1:]])


def _overview() -> str:
    django.setup()
    ours = ("annotation.", *settings.TASK_KINDS)
    commands = sorted((name, app) for name, app in get_commands().items() if app.startswith(ours))
    lines = [f"  {name:12}{load_command_class(app, name).help}" for name, app in commands]
    return "\n".join(["usage: marubatsu COMMAND [--help]", "", *lines])
