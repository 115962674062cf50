"""A project's menu: six sections that follow the work, each with its pages beneath.

A page that both kinds have is a line of PAGES. A kind lists its own in its `menu.py`, and they follow these.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from importlib import import_module

from django.urls import reverse

from annotation.core.problems import gettext_noop
from annotation.projects.models import Role, covers
from annotation.web.access import ProjectRequest


class Section(StrEnum):
    PROJECT = gettext_noop("Project")
    DATA = gettext_noop("Data")
    LABELLING = gettext_noop("Labelling")
    QUALITY = gettext_noop("Quality")
    MODELS = gettext_noop("Models")
    SYSTEMS = gettext_noop("Systems")


@dataclass(frozen=True)
class Page:
    section: Section
    route: str
    caption: str
    role: Role = Role.RESEARCHER
    tab: str = ""
    """What the views beneath this page give `project_page` as their `tab`, if not the route's name."""


PAGES = [
    Page(Section.PROJECT, "overview", gettext_noop("Overview")),
    Page(Section.PROJECT, "people", gettext_noop("People")),
    Page(Section.PROJECT, "campaigns", gettext_noop("Campaigns"), tab="crowd"),
    Page(Section.PROJECT, "settings", gettext_noop("Settings")),
    Page(Section.DATA, "items", gettext_noop("Items"), Role.REVIEWER),
    Page(Section.DATA, "inconsistencies", gettext_noop("Inconsistencies"), Role.REVIEWER),
    Page(Section.DATA, "data", gettext_noop("Import and export")),
    Page(Section.DATA, "changes", gettext_noop("Changes"), Role.REVIEWER),
    Page(Section.DATA, "privacy", gettext_noop("Personal details")),
    Page(Section.LABELLING, "label", gettext_noop("Label"), Role.ANNOTATOR),
    Page(Section.LABELLING, "my-answers", gettext_noop("My answers"), Role.ANNOTATOR),
    Page(Section.QUALITY, "quality", gettext_noop("Agreement")),
    Page(Section.QUALITY, "review", gettext_noop("Review"), Role.REVIEWER),
    Page(Section.QUALITY, "gold", gettext_noop("Gold")),
    Page(Section.MODELS, "runs", gettext_noop("Runs")),
    Page(Section.MODELS, "{kind}:dashboard", gettext_noop("Dashboard")),
    Page(Section.MODELS, "playground", gettext_noop("Playground")),
    Page(Section.MODELS, "pins", gettext_noop("Pinned cases")),
    Page(Section.MODELS, "live", gettext_noop("Live model")),
    Page(Section.MODELS, "assistance", gettext_noop("Assistance")),
]


@dataclass(frozen=True)
class Link:
    caption: str
    url: str
    is_current: bool


@dataclass(frozen=True)
class Menu:
    tabs: list[Link]
    beneath: list[Link]


def menu_for(request: ProjectRequest) -> Menu:
    """A researcher gets the sections, and the pages of the current one. Others get one row of pages."""
    assert request.resolver_match
    kind, role = request.project.kind_name, request.member.role
    listed = [*PAGES, *import_module(f"{kind}.menu").PAGES]
    routes = {page: page.route.format(kind=kind) for page in listed if covers(role, page.role)}
    here = _first(page for page, route in routes.items() if route == request.resolver_match.view_name)
    here = here or _first(page for page in routes if request.tab == (page.tab or page.route.split(":")[-1]))

    def link(page: Page, caption: str, is_current: bool) -> Link:
        return Link(caption, reverse(routes[page], args=[request.project.slug]), is_current)

    def links(pages: Iterable[Page]) -> list[Link]:
        return [link(page, page.caption, page == here) for page in pages]

    sections = {section: [page for page in routes if page.section == section] for section in Section}
    if role != Role.RESEARCHER:
        return Menu(links(page for pages in sections.values() for page in pages), [])
    tabs = [link(pages[0], section, here in pages) for section, pages in sections.items() if pages]
    return Menu(tabs, links(sections[here.section]) if here else [])


def _first(pages: Iterable[Page]) -> Page | None:
    return next(iter(pages), None)
