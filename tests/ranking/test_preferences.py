"""`export --format preferences`: the conversational preference type of TRL, with an explicit prompt."""

from tests.samples import context, votes


def graded(key, *grades, **more):
    return context(key, [{"votes": votes(each)} for each in grades], **more)


def test_every_two_candidates_whose_scores_differ_make_a_pair(load, export):
    chat = graded("c", "XXX", "OOT", "TOO", "O", split="dev")
    chat["context"][:0] = [{"speaker": "user", "text": "やあ"}, {"speaker": "system", "text": "どうも"}]
    load([chat, graded("tie", "OOO", "OOO"), graded("alone", "OOO")])
    prompt = [
        {"role": "user", "content": "やあ"},
        {"role": "assistant", "content": "どうも"},
        {"role": "user", "content": "話題はcです"},
    ]
    assert export("--format", "preferences") == [
        {
            "prompt": prompt,
            "chosen": [{"role": "assistant", "content": text}],
            "rejected": [{"role": "assistant", "content": "返事0"}],
            "margin": 15.0,
            "id": "c",
            "split": "dev",
        }
        for text in ("返事1", "返事2")
    ]


def test_a_dialogue_that_was_named_into_two_splits_goes_whole_to_the_held_out_one(load, export):
    places = {"a": ("one", "train"), "b": ("one", "test"), "c": ("other", "train")}
    load([graded(key, "OOO", "XXX", group=group, split=split) for key, (group, split) in places.items()])

    def splits(*options):
        return {each["id"]: each["split"] for each in export(*options)}

    assert splits("--format", "preferences") == {"a": "test", "b": "test", "c": "train"}
    assert splits("--format", "preferences", "--split", "train") == {"c": "train"}
    assert splits("--format", "preferences", "--split", "test") == {"a": "test", "b": "test"}
    assert splits("--split", "train") == {"a": "train", "c": "train"}


def test_a_masked_detail_stays_masked(load, export, command):
    record = graded("hanako@example.com", "OOO", "XXX")
    record["candidates"][0]["text"] = "hanako@example.comへどうぞ"
    load([record])
    command("privacy", "p", "--mask-all")
    [pair] = export("--format", "preferences")
    assert "hanako" not in str(pair)
