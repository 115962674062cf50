"""Native records for tests."""

import json

CITIES = ["札幌", "仙台", "横浜", "名古屋", "神戸", "広島", "福岡", "那覇", "長野", "奈良"]
DAYS = ["今日", "明日", "週末", "来週"]
TOPICS = ["猫", "映画", "野球", "温泉", "寿司", "音楽", "旅行", "仕事"]
HOSTILE = "<img src=x onerror=alert(1)>"


def write(path, records):
    path.write_text(
        "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8"
    )
    return path


def span(start, end, label="city"):
    return {"start": start, "end": end, "label": label}


def votes(grades, names="abcdefgh"):
    return [{"annotator": name, "label": grade} for name, grade in zip(names, grades, strict=False)]


def context(key="c1", candidates=3, **more):
    """`candidates` is how many plain ones, or a list of the fields of each."""
    fields = [{}] * candidates if isinstance(candidates, int) else candidates
    return {
        "id": key,
        "context": [{"speaker": "user", "text": f"話題は{key}です"}],
        "candidates": [
            {"id": f"r{index}", "text": f"返事{index}", **each} for index, each in enumerate(fields)
        ],
        **more,
    }


def utterance(key="u1", text="札幌の天気", **more):
    return {"id": key, "text": text, **more}


def labelled_utterances(count):
    """Two intents, told apart by their last words."""
    for number in range(count):
        day, city = DAYS[number // 20 % 4], CITIES[number // 2 % 10]
        intent, ending = [("Weather", "の天気は"), ("Route", "まで行きたい")][number % 2]
        start = len(day) + 1
        slots = [span(0, len(day), "date"), span(start, start + len(city))]
        yield utterance(f"u{number}", f"{day}、{city}{ending}", intent=intent, slots=slots)


def labelled_contexts(count):
    """The polite reply is always the correct one."""
    for number in range(count):
        topic = TOPICS[number % len(TOPICS)]
        replies = [(f"{topic}はいいですね", "OOT"), ("知らない", "XXT"), ("うるさいな", "XXX")]
        yield {
            "id": f"c{number}",
            "context": [{"speaker": "user", "text": f"{topic}の話を{number}回した"}],
            "candidates": [{"text": text, "votes": votes(grades)} for text, grades in replies],
        }


def with_splits(records, test=10):
    records = list(records)
    return [{**record, "split": "test" if index < test else "train"} for index, record in enumerate(records)]
