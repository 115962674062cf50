"""Claims, answers, expiry, rejection, relabelling, settings and copies in any order, against a plain model.

Every change is a large one here, and people work between its batches.
"""

from functools import partial
from itertools import count

import pytest
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotation.changes import pace
from annotation.changes.running import settle
from annotation.datasets.importing import add_records
from annotation.projects.models import Item
from annotation.work import seats
from annotation.work.withholding import set_withdrawn
from tests.annotation.work.steps import let_leases_end
from tests.samples import utterance

ITEMS, PEOPLE = ["u0", "u1", "u2"], st.sampled_from("abc")
ANSWERED = ("counted", "surplus", "rejected")


class Plain:
    """What the manual says of seats, with no database. A seat is known by (person, text)."""

    def __init__(self):
        self.overlaps, self.intents = dict.fromkeys(ITEMS, 2), ["i0", "i1", "i2"]
        self.ids = {text: {text} for text in ITEMS} | {"u0": {"u0", "u0+"}}  # those in use
        self.states, self.answers = {}, {}  # the answers are in the order of their first arrival
        self.suspended, self.rejected = set(), set()

    def free(self, item):
        taken = [state for (_, own), state in self.states.items() if own == item]
        return max(0, self.overlaps[item] - taken.count("leased") - taken.count("counted"))

    def held(self, person):
        return [item for item in ITEMS if self.states.get((person, item)) == "leased"]

    def offers(self, person):
        new = [item for item in ITEMS if self.states.get((person, item), "expired") == "expired"]
        return self.held(person) or [item for item in new if self.free(item)]

    def move(self, before, after, person=None, item=None):
        for seat, state in self.states.items():
            if state == before and person in (None, seat[0]) and item in (None, seat[1]):
                self.states[seat] = after

    def count_surplus(self):
        for person, item in self.answers:
            if self.states[person, item] == "surplus" and person not in self.rejected and self.free(item):
                self.states[person, item] = "counted"

    def rename(self, old, new):
        self.intents = list(dict.fromkeys(new if name == old else name for name in self.intents))
        self.answers = {seat: new if name == old else name for seat, name in self.answers.items()}


@pytest.mark.django_db(transaction=True)
def test_any_order_of_work_and_changes_ends_as_the_model_says(load, annotator, export, monkeypatch):
    numbers = count()
    monkeypatch.setattr("annotation.changes.starting.SMALL", -1)
    monkeypatch.setattr(pace, "BATCH", 2)

    class Labelling(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.model, self.assignments = Plain(), {}
            known = [utterance(name, name, intent=name) for name in self.model.intents]
            records = [*(utterance(key, key[:2]) for key in ["u0+", *ITEMS]), *known]
            self.project = load(records, "--overlap", 2, slug=f"p{next(numbers)}")
            self.people = {name: annotator(self.project, name) for name in "abc"}
            self.researcher = annotator(self.project, "r", "researcher").client

        def change(self, data, method, path, body=None, reach=lambda text: None):
            """`reach` is what the change does to a text, once it has come to the item with the seats."""
            address = f"/api/v1/projects/{self.project.slug}/{path}"
            reply = getattr(self.researcher, method)(address, body or {}, content_type="application/json")
            assert reply.status_code < 300, reply.text
            left = set(ITEMS)

            def arrive(texts):
                for text in left & texts:
                    reach(text)
                left.difference_update(texts)
                self.model.count_surplus()

            def meanwhile():
                done = self.project.changes.latest("pk").cursor
                arrive({text for text in ITEMS if self.holder(text) <= done})
                step = data.draw(st.sampled_from(["wait", "claim", "answer", "withdraw"]))
                if step == "claim":
                    self.claim(data.draw(PEOPLE))
                elif step == "answer" and self.at_work():
                    self.answer(data)
                elif step == "withdraw":
                    text = data.draw(st.sampled_from(ITEMS))
                    before = self.holder(text)
                    self.withdraw_or_restore_a_copy(data, text)
                    arrive({text} if self.holder(text) != before else set())

            self.model.count_surplus()
            monkeypatch.setattr("annotation.changes.running.give_way", meanwhile)
            settle(self.project)
            arrive(set(ITEMS))

        def holder(self, text):
            return self.project.items.get(content__text=text, copy_of=None).pk

        def take(self, person, work):
            offers = self.model.offers(person)
            if work["assignment"] is None:
                assert offers == []
                return
            text = work["item"]["text"]
            assert text in offers and work["item"]["id"] in self.model.ids[text]
            self.model.states[person, text] = "leased"
            self.assignments[person, text] = work

        def at_work(self):
            return [seat for seat in self.assignments if seat[0] not in self.model.suspended]

        @rule(person=PEOPLE)
        def claim(self, person):
            work = self.people[person].work()
            if person in self.model.suspended:
                assert "assignment" not in work
            else:
                self.take(person, work)

        @precondition(at_work)
        @rule(data=st.data())
        def answer(self, data):
            """In time, late, after a skip, or again."""
            model = self.model
            seat, intent = (
                data.draw(st.sampled_from(self.at_work())),
                data.draw(st.sampled_from(model.intents)),
            )
            reply = self.people[seat[0]].answer(self.assignments[seat], {"intent": intent})
            if model.states[seat] not in ANSWERED:
                model.states[seat] = "counted" if model.states[seat] == "leased" else "surplus"
            model.answers[seat] = intent
            model.count_surplus()
            self.take(seat[0], reply.json()["next"])

        @rule(person=PEOPLE)
        def skip(self, person):
            for item in self.model.held(person):
                reply = self.people[person].skip(self.assignments[person, item])
                self.model.states[person, item] = "skipped"
                self.model.count_surplus()
                self.take(person, reply.json()["next"])

        @rule()
        def expire(self):
            let_leases_end(self.project)
            with transaction.atomic():
                self.project.lock()
                seats.expire_leases(self.project)
            self.model.move("leased", "expired")
            self.model.count_surplus()

        @rule(text=st.sampled_from(ITEMS))
        def add_a_copy(self, text):
            add_records(self.project, [utterance(key := f"{text}+{next(numbers)}", text)])
            self.model.ids[text].add(key)

        @rule(data=st.data(), text=st.sampled_from(ITEMS))
        def withdraw_or_restore_a_copy(self, data, text):
            """Never the last, so the text keeps its seats and answers."""
            ids = self.model.ids[text]
            item = data.draw(
                st.sampled_from(
                    list(Item.objects.filter(project=self.project, content__text=text).order_by("pk"))
                )
            )
            if ids != {item.key}:
                with transaction.atomic():
                    self.project.lock()
                    set_withdrawn(self.project, [item.pk], item.key in ids)
                ids ^= {item.key}

        @rule(data=st.data(), person=PEOPLE)
        def reject_or_take_that_back(self, data, person):
            model, member = self.model, f"members/{self.people[person].member.pk}"
            model.rejected ^= {person}
            model.suspended |= {person}
            if person in model.rejected:
                model.move("leased", "expired", person)
                self.change(
                    data,
                    "put",
                    f"{member}/rejection/",
                    reach=partial(model.move, "counted", "rejected", person),
                )
            else:
                self.change(
                    data,
                    "delete",
                    f"{member}/rejection/",
                    reach=partial(model.move, "rejected", "counted", person),
                )
                self.change(data, "delete", f"{member}/suspension/")
            model.suspended = set(model.rejected)

        @rule(data=st.data(), overlap=st.integers(1, 3))
        def change_overlap(self, data, overlap):
            overlaps = self.model.overlaps
            self.change(
                data,
                "patch",
                "settings/",
                {"overlap": overlap},
                lambda text: overlaps.update({text: overlap}),
            )

        @rule(data=st.data(), merges=st.booleans())
        def relabel(self, data, merges):
            old, *others = data.draw(st.permutations(self.model.intents))
            ids = dict(self.project.intents.values_list("name", "pk"))
            new = others[0] if merges and others else f"n{next(numbers)}"
            self.model.rename(old, new)
            if new in ids:
                self.change(data, "post", f"labels/intents/{ids[old]}/merge/", {"into": ids[new]})
            else:
                self.change(data, "patch", f"labels/intents/{ids[old]}/", {"name": new})

        @invariant()
        def the_open_seats_and_the_export_agree(self):
            model = self.model
            opened = list(
                self.project.assignments.filter(state="open").values_list("item__content__text", flat=True)
            )
            assert [opened.count(item) for item in ITEMS] == list(map(model.free, ITEMS))
            records = export(slug=self.project.slug)
            votes = [
                ((each["annotator"], record["text"]), each["intent"])
                for record in records
                for each in record.get("annotations", ())
            ]
            assert sorted(votes) == sorted(
                (seat, name) for seat, name in model.answers.items() if model.states[seat] == "counted"
            )
            for text, ids in model.ids.items():
                labels = {record["id"]: record.get("intent") for record in records if record["text"] == text}
                assert labels.keys() == ids and len(set(labels.values())) == 1

    run_state_machine_as_test(Labelling, settings=settings(max_examples=10, stateful_step_count=32))
