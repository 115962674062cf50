"""The JSON Lines files that the product writes for itself: snapshots and predictions."""

import json
from collections.abc import Iterable
from pathlib import Path

from annotation.domain import Json


def to_line(record: Json) -> str:
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    # JSON allows these three raw, but `str.splitlines` and many editors would break the record there.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"


def write_jsonl(path: Path, records: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(map(to_line, records))


def read_jsonl(path: Path) -> list[Json]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]
