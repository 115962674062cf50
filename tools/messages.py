"""Refresh the Japanese catalogue from the source in the working directory, and compile it."""

import django
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import makemessages


class MakeMessages(makemessages.Command):
    # A Problem's template is a catalogue key too.
    xgettext_options = [*makemessages.Command.xgettext_options, "--keyword=Problem"]
    # A guessed translation is worse than a missing one, which a test finds.
    msgmerge_options = [*makemessages.Command.msgmerge_options, "--no-fuzzy-matching"]


if __name__ == "__main__":
    settings.configure(LOCALE_PATHS=["annotation/locale"])
    django.setup()
    ignored = [".*", "tests", "benchmarks", "build", "tools"]
    call_command(
        MakeMessages(),
        locale=["ja"],
        ignore_patterns=ignored,
        no_location=True,
        no_obsolete=True,
        no_wrap=True,
    )
    call_command("compilemessages", locale=["ja"], ignore_patterns=ignored)
