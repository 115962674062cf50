"""The pages that this kind adds to the menu."""

from annotation.core.problems import gettext_noop
from annotation.web.menu import Page, Section

PAGES = [
    Page(Section.SYSTEMS, "ranking:leaderboard", gettext_noop("Leaderboard")),
    Page(Section.SYSTEMS, "ranking:reasons", gettext_noop("Reasons")),
    Page(Section.SYSTEMS, "ranking:judges", gettext_noop("Judges")),
    Page(Section.SYSTEMS, "ranking:planner", gettext_noop("Planner")),
]
