"""The pages that this kind adds to the menu."""

from annotation.core.problems import gettext_noop
from annotation.web.menu import Page, Section

PAGES = [
    Page(Section.DATA, "nlu:discover", gettext_noop("Discover")),
    Page(Section.DATA, "nlu:labels", gettext_noop("Intents and slots")),
    Page(Section.DATA, "nlu:dictionaries", gettext_noop("Dictionaries")),
]
