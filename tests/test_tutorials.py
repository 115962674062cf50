"""The tutorials' own commands run, and their words are those of the screens.

`python -m tools.screenshots` also follows their steps in a browser. Here commands stand in for those.
"""

import json
import re
import subprocess
from pathlib import Path

import polib
import pytest
from django.core.management import CommandError

from annotation.cli.demo import set_up_demo
from annotation.projects.models import Project
from nlu.demo import log
from tests import samples
from tests.quick_runs import train  # noqa: F401
from tools.tutorials import DOCS, TUTORIALS, scripts

NAMES = ["log-to-model", "systems-to-leaderboard", "paid-campaign"]
PAGES = [DOCS.parent / "README", *(TUTORIALS / name for name in NAMES)]
OWN_FOLDER = r'mkdir (\S+) && cd \1\nexport MARUBATSU_HOME="\$PWD/home"\n'


@pytest.fixture
def follow(command, monkeypatch, tmp_path):
    """Gives what the commands before the server printed, and then what those after it did."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {line}"], text=True).split("\0")[:-1]
        assert words[0] == "marubatsu"
        return command(*words[1:])

    def parts(name):
        before, after = scripts(TUTORIALS / f"{name}.md")
        yield [run(line) for line in re.sub(OWN_FOLDER, "", before).splitlines()]
        yield [run(line) for line in after.splitlines()]

    return parts


def test_from_a_log_to_a_live_model(follow, command, export, train):  # noqa: F811
    parts = follow("log-to-model")
    assert next(parts)[1].startswith("195 added")
    right = {line["text"]: line for line in log.labelled()}
    answers = [{"id": each["id"], **right[each["text"]]} for each in export(slug="bot")]
    command("import", "bot", samples.write(Path("answers.jsonl"), answers))
    command("promote", "bot", train("fast", slug="bot").pk)

    predictions = [json.loads(line) for line in next(parts)[0].splitlines()]
    assert [each["intent"] for each in predictions[:3]] == ["weather", "music", "call"]
    assert predictions[0]["slots"] == [{"start": 0, "end": 2, "label": "place", "value": "HAKODATE"}]
    assert predictions[-1]["unsure"]
    assert Path("labelled.xlsx").exists()


def test_from_systems_to_a_leaderboard(follow, command):
    parts = follow("systems-to-leaderboard")
    assert "proposed, baseline, retrieval, generic." in next(parts)[1]
    assert "gained candidates" not in command("import", "bots", "votes.csv")
    pairs = json.loads(command("systems", "bots", "--json"))["pairs"]
    assert [(each["a"], each["b"]) for each in pairs if each["p"] > 0.05] == [("proposed", "baseline")]

    latex, plan = next(parts)
    assert r"\begin{tabular}" in latex
    assert 280 < int(re.search(r"^1 +(\d+)", plan, re.M)[1]) < 320


def test_a_paid_campaign(follow, command, export):
    parts = follow("paid-campaign")
    next(parts)
    assert Project.objects.get().guideline == Path("guideline.md").read_text().strip()
    voted = ["votes" in record["candidates"][0] for record in export(slug="chat")]
    assert voted == [True] * 12 + [False] * 38
    assert "090-0000-0000" in command("privacy", "chat")
    next(parts)
    assert Path("votes.xlsx").exists()


def test_the_samples_overwrite_no_file_of_the_users(command, tmp_path):
    (tmp_path / "log.txt").write_text("mine")
    with pytest.raises(CommandError, match="Another file has this name"):
        command("samples", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert command("samples", tmp_path / "new") == command("samples", tmp_path / "new")


def test_the_demo_has_a_leaderboard_and_a_raw_log_and_is_made_once(command, export):
    assert set_up_demo().keys() == set_up_demo().keys()
    assert [project.synthetic for project in Project.objects.all()] == [True] * 4
    assert len(json.loads(command("systems", "demo-systems", "--json"))["systems"]) == 4
    assert not any(record.keys() & {"intent", "slots", "annotations"} for record in export(slug="demo-log"))


def read(page):
    return [Path(f"{page}{suffix}").read_text() for suffix in (".md", ".ja.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_both_languages_have_the_same_commands_and_all_that_they_link_to(page):
    english, japanese = (
        [re.sub(r" +#.*", "", block) for block in re.findall(r"```sh\n(.*?)```", text, re.S)]
        for text in read(page)
    )
    assert english == japanese != []
    targets = re.findall(r"\]\(([^)#]+)", "".join(read(page)))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", NAMES)
def test_bold_words_are_on_the_screens(name):
    catalogue = polib.pofile(DOCS.parent / "annotation/locale/ja/LC_MESSAGES/django.po")
    words = {
        entry.msgid.replace("%(split)s", "test"): entry.msgstr.replace("%(split)s", "test")
        for entry in catalogue
        if not entry.msgctxt  # a rarer sense of the word
    }
    english, japanese = (
        {word for bold in re.findall(r"\*\*(.+?)\*\*", text) for word in bold.split(" → ")}
        for text in read(TUTORIALS / name)
    )
    assert {words.get(word, f"no screen has {word}") for word in english} == japanese
