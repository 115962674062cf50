"""The pages that this kind adds to the menu."""

from annotation.web.menu import Page

PAGES: list[Page] = []
