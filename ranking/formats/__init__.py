"""File formats for contexts and candidates."""

from collections.abc import Iterator, Mapping, Sequence

from annotation.core import Json
from annotation.core.problems import gettext_noop as _
from annotation.files.formats import Format, Writer
from annotation.files.layouts import Layout
from annotation.kinds.chats import Chats
from annotation.kinds.formats import DataSet, Miner, Shown
from ranking.candidates import mining
from ranking.domain.finals import grade_of
from ranking.domain.rules import SYMBOLS, Rules
from ranking.domain.scores import ballots, finals_of
from ranking.domain.types import Graded
from ranking.formats import chats, dataset, dbdc, dialogues, line, log, pairs, table, wide
from ranking.systems import preferences

READERS: Mapping[str, Format] = {
    **dict.fromkeys(table.WRITERS, table.LAYOUT),
    "log": log.LAYOUT,
    "pairs": pairs.LAYOUT,
    "systems": wide.LAYOUT,
    "dialogues": dialogues,
    "dbdc": dbdc,
    "line": line,
    "preferences": pairs,
}
WRITERS: Mapping[str, Writer] = {
    **table.WRITERS,
    "dbdc": Writer("DBDC JSON", "zip", dbdc.write),
    "preferences": preferences.WRITER,
}
LAYOUTS: Sequence[Layout] = [table.LAYOUT, wide.LAYOUT, log.LAYOUT, pairs.LAYOUT]
DATASET: DataSet = dataset
MINER: Miner | None = mining
CHATS: Chats | None = chats


def show(judgments: Graded) -> Iterator[Shown]:
    for turn in judgments.content["context"][-3:]:
        yield Shown(turn["speaker"], [(turn["text"], "")])
    votes, finals = ballots(judgments), finals_of(judgments)
    for candidate in judgments.content["candidates"][:10]:
        grades = "".join(SYMBOLS[grade] for grade in votes[candidate["id"]].values())
        badges = [candidate.get("system", ""), grades]
        if final := finals.get(candidate["id"]):
            badges.append(f"{final['score']:g}" if "score" in final else SYMBOLS[grade_of(final, Rules())])
        yield Shown("→", [(candidate["text"], "")], list(filter(None, badges)))


def labels_in(label: Json) -> Iterator[tuple[str, str]]:
    return ((_("Votes"), SYMBOLS[grade]) for grade in label.get("grades", {}).values())
