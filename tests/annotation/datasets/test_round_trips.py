"""What each writer writes, its reader reads as the same; and what is missing then has been counted."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.datasets.exporting import writers_of
from annotation.datasets.formats import plan_reading
from annotation.datasets.records import read_records
from annotation.files.formats import Losses
from annotation.files.sources import Source
from annotation.kinds.judgments import Judgments
from annotation.projects.kinds import all_kinds
from tests.samples import HOSTILE, span, votes

NLU, RANKING = all_kinds()["nlu"], all_kinds()["ranking"]

SIGNS = [*"🍣 \n\t\u3000\u2028\"\\,;#'=-:", "\r\n", "[a](b)", "user: ", HOSTILE, "東京都内", "go", "O"]
TEXT = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=6).map("".join).filter(str.strip)
WORDS = st.lists(st.sampled_from(["東京都内", "の", "🍣", "#", "=1+1", "O"]), min_size=1, max_size=5)
NAME = st.sampled_from(["a", "=1+1", "yes", "名 前", "x:(y)", "007"])
ENVELOPE = {"group": NAME, "meta": st.dictionaries(TEXT, TEXT, min_size=1, max_size=1)}


@st.composite
def labels(draw, text):
    edges = sorted(draw(st.sets(st.integers(0, len(text)), max_size=4)))
    spans = [
        span(start, end, draw(NAME))
        for start, end in zip(edges, edges[1:])  # noqa: B905, RUF007
        if text[start:end] == text[start:end].strip()
    ]
    return draw(st.sampled_from([{"slots": spans}, {"intent": draw(NAME)}, {"intent": "b", "slots": spans}]))


@st.composite
def utterances(draw, texts=TEXT):
    text = draw(texts)
    record = draw(
        st.fixed_dictionaries({"text": st.just(text)}, optional=ENVELOPE | {"final": st.booleans()})
    )
    names = draw(st.lists(NAME, unique=True, max_size=3))
    record["annotations"] = [{"annotator": name, **draw(labels(text))} for name in names]
    return record | draw(st.just({}) | labels(text))


CANDIDATE = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        "used": st.booleans(),
        "correct": st.booleans(),
        "final": st.booleans(),
        "system_score": st.sampled_from([-0.25, 1e-7, 3.0]),
        "votes": st.builds(votes, st.text("OTX"), st.lists(NAME, unique=True)),
    },
)
TURN = st.fixed_dictionaries({"speaker": st.sampled_from(["user", "system"]), "text": TEXT})
CONTEXT = st.fixed_dictionaries(
    {
        "context": st.builds(
            lambda *parts: [*parts[0], parts[1] | {"speaker": "user"}], st.lists(TURN, max_size=2), TURN
        ),
        "candidates": st.lists(CANDIDATE, min_size=1, max_size=3),
    },
    optional=ENVELOPE,
)


def exported(kind, judgments, **envelope):
    judgments = Judgments(judgments.content, dict(sorted(judgments.answers.items())), judgments.final)
    record = kind.record(judgments, kind.consensus.merge(judgments, 1, kind.rules()))
    return {name: value for name, value in envelope.items() if value} | record


@pytest.fixture
def there_and_back(tmp_path):
    def run(kind, format_name, drawn):
        before = [
            exported(
                kind,
                kind.parse(each)[0],
                id=str(n),
                split="dev",
                group=each.get("group"),
                meta=each.get("meta"),
            )
            for n, each in enumerate(drawn)
        ]
        losses = Losses()
        (tmp_path / "out").write_bytes(b"".join(writers_of(kind)[format_name].write(before, losses)))
        plan = plan_reading([Source.at(tmp_path / "out")])  # by its content, since it has no suffix
        after = [
            exported(kind, each.judgments, id=each.key, split=each.split, group=each.group, meta=each.meta)
            for each in read_records(plan.readings, kind, plan.options)
        ]
        assert not +plan.options.losses
        return before, after, +losses

    return run


def some(records):
    return st.lists(records, min_size=1, max_size=3)


def only(records, *fields):
    return [{name: record[name] for name in fields if name in record} for record in records]


def count(losses, words):
    return sum(number for sentence, number in losses.items() if words in sentence)


def tagged(record):
    """The words of each span, whatever has become of the white space."""
    return [
        ("".join(record["text"][each["start"] : each["end"]].split()), each["label"].replace(" ", "_"))
        for each in record["slots"]
    ]


@pytest.mark.parametrize("format_name", ["native", "csv", "tsv", "xlsx", "parquet", "label-studio"])
@settings(max_examples=30)
@given(drawn=some(utterances()))
def test_these_hold_all_of_an_utterance(there_and_back, format_name, drawn):
    before, after, losses = there_and_back(NLU, format_name, drawn)
    assert (after, losses) == (before, {})


@pytest.mark.parametrize("format_name", ["native", "csv", "tsv", "xlsx", "parquet"])
@settings(max_examples=30)
@given(drawn=some(CONTEXT))
def test_these_hold_all_of_a_context(there_and_back, format_name, drawn):
    before, after, losses = there_and_back(RANKING, format_name, drawn)
    assert (after, losses) == (before, {})


@given(drawn=some(utterances()))
def test_doccano_holds_all_but_the_answers(there_and_back, drawn):
    before, after, losses = there_and_back(NLU, "doccano", drawn)
    fields = ("id", "text", "intent", "slots", "group", "split", "meta")
    assert only(after, *fields) == only(before, *fields)
    assert losses.total() == sum(len(record.get("annotations", ())) for record in before)


SEED = {"text": "上野まで", "intent": "go", "slots": [span(0, 2)]}


@given(drawn=some(utterances()))
def test_conll_holds_the_labelled_utterances_exactly(there_and_back, drawn):
    before, after, losses = there_and_back(NLU, "conll", [SEED, *drawn])
    labelled = [record for record in before if record.keys() & {"intent", "slots"}]
    for slot in (slot for record in labelled for slot in record.get("slots", ())):
        slot["label"] = slot["label"].replace(" ", "_")
    fields = ("id", "text", "intent", "slots", "group", "split", "meta")
    assert only(after, *fields) == only(labelled, *fields)
    assert count(losses, "lack a label") == len(before) - len(after)


@pytest.mark.parametrize(("format_name", "needs"), [("iob", {"slots"}), ("seq", {"intent", "slots"})])
@given(drawn=some(utterances()))
def test_tagged_words_hold_the_spans(there_and_back, format_name, needs, drawn):
    before, after, losses = there_and_back(NLU, format_name, [SEED, *drawn])
    kept = [record for record in before if needs <= record.keys()]
    assert list(map(tagged, after)) == list(map(tagged, kept))
    assert count(losses, "lack a label") == len(before) - len(kept)
    pairs = list(zip(kept, after, strict=True))
    assert count(losses, "whose white space") == sum(old["text"] != new["text"] for old, new in pairs)
    assert all(new["intent"] == old["intent"].replace(" ", "_") for old, new in pairs if "intent" in needs)


@given(drawn=some(utterances(WORDS.map("".join)) | utterances()))
def test_rasa_holds_each_utterance_or_counts_it(there_and_back, drawn):
    before, after, losses = there_and_back(NLU, "rasa", [SEED, *drawn])
    written = [{"slots": []} | record for record in only(before, "text", "intent", "slots")]
    changed = [record for record in only(after, "text", "intent", "slots") if record not in written]
    assert len(changed) <= count(losses, "whose white space")
    assert all(tagged(record) in map(tagged, written) for record in changed)
    assert len(after) == len(before) - count(losses, "Items left out")


@given(drawn=some(CONTEXT))
def test_dbdc_holds_every_vote(there_and_back, drawn):
    def candidates(records):
        pairs = [(record["context"], each) for record in records for each in record["candidates"]]
        return sorted(str((context, sorted(each.items()))) for context, each in pairs)

    before, after, losses = there_and_back(RANKING, "dbdc", drawn)
    assert candidates(after) == candidates(before)
    assert losses.total() == sum(len(each["candidates"]) for each in before if len(each["candidates"]) > 1)
