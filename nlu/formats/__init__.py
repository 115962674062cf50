"""File formats for utterances."""

from collections.abc import Mapping, Sequence

from annotation.files.formats import Format, Writer
from annotation.files.layouts import Layout
from annotation.kinds.chats import Chats
from annotation.kinds.formats import DataSet, Miner
from nlu.formats import (
    conll,
    dataset,
    dialogflow,
    doccano,
    doccano_writer,
    json_labels,
    label_studio,
    label_studio_writer,
    massive,
    rasa,
    seq,
    table,
    text,
)
from nlu.formats.names import labels_in
from nlu.formats.showing import show

__all__ = ["CHATS", "DATASET", "LAYOUTS", "MINER", "READERS", "WRITERS", "labels_in", "show"]

READERS: Mapping[str, Format] = {
    **dict.fromkeys(table.WRITERS, table.LAYOUT),
    "seq": seq,
    "conll": conll,
    "iob": conll,
    "rasa": rasa,
    "dialogflow": dialogflow,
    "massive": massive,
    "doccano": doccano,
    "label-studio": label_studio,
    "json": json_labels,
    "text": text,
}
WRITERS: Mapping[str, Writer] = {
    **table.WRITERS,
    "conll": Writer("CoNLL", "conll", conll.write),
    "iob": Writer("IOB", "iob", conll.write_bare),
    "seq": Writer("seq.in, seq.out, label", "zip", seq.write),
    "rasa": Writer("Rasa YAML", "yml", rasa.write),
    "doccano": Writer("doccano JSONL", "jsonl", doccano_writer.write),
    "label-studio": Writer("Label Studio JSON", "json", label_studio_writer.write),
}
LAYOUTS: Sequence[Layout] = [table.LAYOUT]
DATASET: DataSet = dataset
MINER: Miner | None = None
CHATS: Chats | None = None
