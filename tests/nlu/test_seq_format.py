import shutil

import pytest
from django.core.management import CommandError

from tests.samples import span

PARTS = {
    "seq.in": "fly to new york\n\nhello\n",
    "seq.out": "O O B-city I-city\n\nO\n",
    "label": "flight\n\nchat\n",
}
RECORDS = [
    {"text": "fly to new york", "intent": "flight", "slots": [span(7, 15)]},
    {"text": "hello", "intent": "chat", "slots": []},
]


def folder(path, **changes):
    path.mkdir(parents=True)
    for name, text in PARTS.items():
        if (text := changes.get(name.replace(".", "_"), text)) is not None:
            (path / name).write_text(text)
    return path


def test_rows_are_numbered_under_the_split_or_else_the_folders_name(command, export, tmp_path):
    command("import", "p", folder(tmp_path / "part"), "--split", "test")
    command("import", "p", tmp_path / "part")
    assert export()[:2] == [
        {"id": f"test:{number}", "split": "test", **each} for number, each in enumerate(RECORDS, 1)
    ]
    assert [record["id"] for record in export()[2:]] == ["part:1", "part:2"]


def test_a_folder_named_test_never_goes_into_train(command, export, tmp_path):
    command("import", "p", folder(tmp_path / "test"))
    assert {record["split"] for record in export()} == {"test"}


@pytest.mark.parametrize("packed", [False, True])
def test_the_folders_of_a_corpus_are_its_splits(command, export, tmp_path, packed):
    for name in ("train", "valid"):
        folder(tmp_path / "corpus" / name)
    (tmp_path / "corpus/LICENSE").write_text("free")
    source = (
        shutil.make_archive(tmp_path / "c", "zip", tmp_path / "corpus") if packed else tmp_path / "corpus"
    )
    assert "LICENSE" in command("import", "p", source)
    assert [(record["id"], record["split"]) for record in export()][1:3] == [
        ("train:2", "train"),
        ("valid:1", "dev"),
    ]


def test_iob1_opens_a_span_with_i_and_intents_may_be_absent(command, export, tmp_path):
    command("import", "p", folder(tmp_path / "a", seq_out="I-a I-b I-b B-b\n\nO", label=None))
    assert export()[0]["slots"] == [span(0, 3, "a"), span(4, 10, "b"), span(11, 15, "b")]
    assert "intent" not in export()[0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seq_out": "O O O\n\nO"}, "seq.out line 1: There are 3 tags for 4 words"),
        ({"seq_out": "O O O O\n\ncity"}, "seq.out line 3: “city” is not an IOB tag"),
        ({"label": "flight"}, "label line 3: This line is blank or missing"),
        ({"label": "flight\nchat"}, "label line 2: This line is blank or missing"),
        ({"seq_in": None}, "needs seq.in together with"),
    ],
)
def test_files_that_do_not_line_up_are_refused(command, tmp_path, changes, message):
    with pytest.raises(CommandError, match=message):
        command("import", "p", folder(tmp_path / "a", **changes))
