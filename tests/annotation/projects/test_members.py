from annotation.operations.anonymising import anonymise
from annotation.projects.members import accept, add_member, find_invitation, invite
from annotation.work.labelling import set_active
from annotation.work.rejecting import set_rejected
from tests.annotation.work.steps import during_the_next_wait
from tests.samples import utterance


def test_a_new_role_does_not_let_a_rejected_member_back_in(load, annotator):
    project = load([utterance()])
    person = annotator(project, "a")
    set_rejected(person.member, True)
    member = add_member(project, person.user, "reviewer")
    assert (member.role, member.active) == ("reviewer", False)
    set_rejected(person.member, False)
    assert add_member(project, person.user, "reviewer").active


def test_a_link_does_not_let_in_someone_who_is_suspended_as_they_follow_it(load, annotator, monkeypatch):
    project = load([utterance()])
    person, invitation = annotator(project, "a"), find_invitation(invite(project, "reviewer", 1))
    during_the_next_wait(monkeypatch, lambda: set_active(person.member, False))
    member = accept(invitation, person.user)
    assert (member.role, member.active) == ("annotator", False)


def test_a_new_role_does_not_give_an_anonymised_member_their_name_back(load, annotator):
    project = load([utterance()])
    person = annotator(project, "ken")
    anonymise(project.members.get(), None)
    assert add_member(project, person.user, "reviewer").name.startswith("anonymous-")
