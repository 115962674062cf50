"""A toy task for checks and tests: the right reply shares a topic word with the user's last turn."""

from random import Random

from annotation.core import Json
from ranking.domain.rows import Row, RowCandidate, Utterance

LABELS: Json = {}
TOPICS = [f"topic{number}" for number in range(12)]
FILLERS = [f"word{number}" for number in range(30)]
WORDS = FILLERS + TOPICS


def make_row(random: Random, name: str) -> Row:
    def utterance(topic: str) -> Utterance:
        words = [topic, *random.choices(FILLERS, k=random.randint(1, 8))]
        random.shuffle(words)
        return {"text": " ".join(words), "words": words}

    topics = random.sample(TOPICS, 10)
    right = random.choice(topics)
    turns = [utterance(right) for _ in range(random.randint(1, 5))]
    candidates: list[RowCandidate] = [
        {
            "id": f"r{at}",
            **utterance(topic),
            "score": 10.0 if topic == right else -10.0,
            "correct": topic == right,
            "system_score": random.random(),
        }
        for at, topic in enumerate(topics)
    ]
    return {"id": name, "group": name, "turns": turns, "candidates": candidates}
