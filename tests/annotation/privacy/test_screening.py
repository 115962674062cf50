from annotation.privacy import choosing, screening
from tests.samples import utterance


def test_a_choice_that_came_while_the_choices_were_read_can_be_taken_back(load, monkeypatch):
    project = load([utterance("u", "札幌と函館の天気")])
    first, second = (choosing.selection(project, text) for text in ("札幌", "函館"))
    choosing.choose(project, [first], "mask")
    read = screening._choices

    def overtaken(*state):
        monkeypatch.setattr(screening, "_choices", read)
        choosing.choose(project, [second], "mask")
        read.cache_clear()
        return read(*state)

    monkeypatch.setattr(screening, "_choices", overtaken)
    screening.choices_of(project)
    choosing.choose(project, [second], choosing.UNDECIDED)
    assert project.items.get().title == "●●と函館の天気"
