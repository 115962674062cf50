"""`python -m benchmarks.exports`: the CPU time of each format's export, against that of native records.

It leaves out the command's start, which is the same for all and would flatter the slow ones.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator

from django.core.management import call_command

from annotation.core import Json
from benchmarks.site import installation, write

MOST_RATIO = 2
PEOPLE, CANDIDATES = 3, 10
_SLOTS = [{"start": 0, "end": 2, "label": "date"}, {"start": 3, "end": 5, "label": "place"}]


def records(shape: str, count: int) -> Iterator[Json]:
    """`count` utterances, or as many candidates."""
    draw = random.Random(0)

    def people() -> list[str]:
        return [f"w{number}" for number in draw.sample(range(50), PEOPLE)]

    for number in range(count // CANDIDATES if shape == "contexts" else count):
        text, label = f"明日の東京の天気を教えて{number}", {"intent": f"i{number % 60}", "slots": _SLOTS}
        if shape == "final":
            yield {"id": f"u{number}", "text": text, **label}
        elif shape == "answers":
            yield {
                "id": f"u{number}",
                "text": text,
                "annotations": [{"annotator": n, **label} for n in people()],
            }
        else:
            names = people()
            candidates = [
                {
                    "text": f"晴れるといいですね{number}-{place}",
                    "votes": [{"annotator": name, "label": draw.choice("OTX")} for name in names],
                }
                for place in range(CANDIDATES)
            ]
            yield {
                "id": f"c{number}",
                "context": [{"speaker": "user", "text": text}],
                "candidates": candidates,
            }


def seconds(slug: str, format_name: str) -> float:
    from annotation.datasets.exporting import export_records, writer_for
    from annotation.projects.models import Project

    project = Project.objects.get(slug=slug)
    writer, began = writer_for(project, format_name), time.process_time()
    for _chunk in writer.write(export_records(project, writer=writer), Counter()):
        pass
    return time.process_time() - began


def main() -> None:
    shapes = ["final", "answers", "contexts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000, help="of utterances, or of candidates")
    parser.add_argument("--shapes", nargs="+", choices=shapes, default=shapes)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    options, worst = parser.parse_args(), 0.0
    with installation(postgres=False) as home:
        from annotation.datasets.exporting import writers_of
        from annotation.projects.models import Project

        for shape in options.shapes:
            call_command("import", shape, write(home / "in.jsonl", records(shape, options.count)))
            names = writers_of(Project.objects.get(slug=shape).kind)
            rounds = [{name: seconds(shape, name) for name in names} for _ in range(options.rounds)]
            least = {name: min(each[name] for each in rounds) for name in names}
            for name, spent in least.items():
                print(f"{shape} {name}: {spent:.2f} s, {spent / least['native']:.2f}x", flush=True)
            worst = max(worst, max(least.values()) / least["native"])
    sys.exit(worst > MOST_RATIO)


if __name__ == "__main__":
    main()
