"""What is generated from the source must match it."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import polib
from django.core.management import call_command

ROOT = Path(__file__).parent.parent
CATALOGUE = "annotation/locale/ja/LC_MESSAGES/django"


def translations(catalogue):
    """Japanese has one plural form."""
    return {(each.msgctxt, each.msgid): each.msgstr or each.msgstr_plural.get(0) for each in catalogue}


def test_every_text_has_a_compiled_japanese_translation(tmp_path):
    for folder in ("annotation", "ranking", "nlu", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(
        [sys.executable, ROOT / "tools/messages.py"], cwd=tmp_path, check=True, capture_output=True
    )
    wanted = translations(polib.pofile(tmp_path / f"{CATALOGUE}.po"))
    assert [text for text, japanese in wanted.items() if not japanese] == []
    assert translations(polib.mofile(str(ROOT / f"{CATALOGUE}.mo"))) == wanted


def test_no_text_is_marked_inside_an_f_string_where_xgettext_would_miss_it():
    marked = re.compile(r"\b(_|Problem|n?p?gettext\w*)\([\"']")
    suspect = re.compile(r"\{[^\n}]*" + marked.pattern)  # parsing every file would take seconds
    assert [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for folder in ("annotation", "ranking", "nlu")
        for path in (ROOT / folder).rglob("*.py")
        if suspect.search(source := path.read_text())
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.FormattedValue) and marked.search(ast.unparse(node.value))
    ] == []


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run")  # exits if they differ
