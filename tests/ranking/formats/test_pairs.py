import json

import pytest
from django.core.management import CommandError


@pytest.fixture
def read(command, export, tmp_path):
    """Each item as its turns, and each reply's score and verdict."""

    def run(rows, *options):
        is_table = isinstance(rows, str)
        path = tmp_path / ("a.csv" if is_table else "a.jsonl")
        path.write_text(rows if is_table else "\n".join(map(json.dumps, rows)))
        run.said, run.records = command("import", "p", path, *options), export()
        return [
            (
                [turn["text"] for turn in each["context"]],
                {own["text"]: (own.get("score"), own.get("correct")) for own in each["candidates"]},
            )
            for each in run.records
        ]

    return run


def user(text):
    return {"role": "user", "content": text}


def bot(text):
    return {"role": "assistant", "content": text}


def pair(chosen, rejected, **more):
    return {"prompt": "雨だ。", "chosen": chosen, "rejected": rejected, **more}


GOOD, BAD = "傘は持った？", "傘は嫌い"
LABELS = {GOOD: (10, True), BAD: (-10, False)}
ASKED = user("雨だ。")
WHOLE = {"chosen": [ASKED, bot(GOOD)], "rejected": [ASKED, bot(BAD)]}
SHAPES = {
    "standard": [pair(f" {GOOD}", f" {BAD}")],
    "implicit": [{"chosen": f"雨だ。{GOOD}", "rejected": f"雨だ。{BAD}"}],
    "conversational": [
        pair([bot(GOOD)], [bot(BAD)], prompt=[{"role": "system", "content": "丁寧に"}, ASKED])
    ],
    "conversational and implicit": [WHOLE],
    "the prompt twice": [WHOLE | {"prompt": "雨だ。", "messages": WHOLE["chosen"]}],
    "question": [{"system": "丁寧に", "question": "雨だ。", "chosen": GOOD, "rejected": BAD}],
    "from and value": [
        {
            "conversations": [{"from": "human", "value": "雨だ。"}],
            "chosen": {"from": "gpt", "value": GOOD},
            "rejected": {"from": "gpt", "value": BAD},
        }
    ],
    "table": f"prompt,chosen,rejected\n雨だ。,{GOOD},{BAD}\n",
    "implicit table": f"chosen,rejected\n雨だ。{GOOD},雨だ。{BAD}\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_pair_is_a_context_with_two_candidates(read, shape):
    assert read(SHAPES[shape]) == [(["雨だ。"], LABELS)]


SPOKEN = "\n\nHuman: やあ\n\nAssistant: どうも\n\nHuman: 雨だ。\n\nAssistant:"


@pytest.mark.parametrize(
    "row", [{"chosen": f"{SPOKEN} {GOOD}", "rejected": f"{SPOKEN} {BAD}"}, pair(GOOD, BAD, prompt=SPOKEN)]
)
def test_turns_may_be_marked_within_a_text(read, row):
    assert read([row]) == [(["やあ", "どうも", "雨だ。"], LABELS)]


def test_an_implicit_prompt_does_not_end_within_a_word(read):
    [(context, replies)] = read([{"chosen": "The sea is blue", "rejected": "The sea is black"}])
    assert (context, [*replies]) == (["The sea is"], ["blue", "black"])


def test_the_pairs_of_a_prompt_make_one_item(read):
    rows = [pair("a", "b", by=1), pair("x", "y", prompt="晴れ"), pair("b", "c", by=2), pair("a", "c", by=3)]
    assert read(rows)[0] == (["雨だ。"], {"a": (10, True), "b": (0, False), "c": (-10, False)})
    assert read.records[0]["meta"] == {"by": [1, 2, 3]}


def test_pairs_that_cancel_out_give_no_label(read):
    assert read([pair("a", "b"), pair("b", "a")]) == [(["雨だ。"], dict.fromkeys("ab", (None, None)))]
    assert "left ungraded: 1." in read.said


def test_pairs_may_be_graded_afresh(read):
    [(_context, replies)] = read([pair("b", "a")], "--pairs-as", "ungraded")
    assert [*replies.items()] == [("a", (None, None)), ("b", (None, None))]


def test_what_is_no_pair_is_counted(read):
    parted = {"chosen": [ASKED, bot("a"), user("b"), bot("c")], "rejected": [ASKED, bot("d")]}
    assert read([pair(GOOD, BAD), pair("a", "a"), pair("a", None), parted]) == [(["雨だ。"], LABELS)]
    assert "both are the same: 2." in read.said and "one turn of the user's: 1." in read.said


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"chosen": "はい", "rejected": "いいえ"}, "A pair needs a “prompt”"),
        ({"prompt": "雨だ。", "chosen": "はい"}, "rejected: This field is required"),
        (pair([{"role": "久保", "content": "a"}], "b"), "chosen: “久保” is not one of"),
    ],
)
def test_a_fault_is_named(read, row, cause):
    with pytest.raises(CommandError, match=f"line 2: {cause}"):
        read([pair(GOOD, BAD), row])


def test_our_own_pairs_come_back_as_they_went(read, command, tmp_path):
    scores = {"a": 5, "b": 5, "c": -5 / 3, "d": -10}
    candidates = [{"text": text, "score": score, "correct": score > 0} for text, score in scores.items()]
    read(
        [
            {
                "id": "c1",
                "split": "dev",
                "context": [{"speaker": "user", "text": "雨"}],
                "candidates": candidates,
            }
        ]
    )
    command("export", "p", "--format", "preferences", "--output", first := tmp_path / "first.jsonl")
    command("import", "q", first)
    command("export", "q", "--format", "preferences", "--output", again := tmp_path / "again.jsonl")
    went, came = ([json.loads(line) for line in path.read_text().splitlines()] for path in (first, again))
    assert len(went) == 5 and came == [each | {"margin": pytest.approx(each["margin"])} for each in went]
