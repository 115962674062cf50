import json

import pytest


@pytest.fixture
def read(command, export, tmp_path):
    """Each item as its turns, those of the system marked, and its reply."""

    def run(text, *options, name="a.csv"):
        if not isinstance(text, str):
            text, name = json.dumps(text), "a.jsonl"
        (tmp_path / name).write_text(text)
        run.said = command("import", "p", tmp_path / name, *options)
        run.records = export()
        return [
            [
                *(("*" if turn["speaker"] == "system" else "") + turn["text"] for turn in each["context"]),
                each["candidates"][0]["text"],
            ]
            for each in run.records
        ]

    return run
