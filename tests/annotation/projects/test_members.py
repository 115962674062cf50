from annotation.projects.members import add_member
from annotation.work.rejecting import set_rejected
from tests.samples import utterance


def test_a_new_role_does_not_let_a_rejected_member_back_in(load, annotator):
    project = load([utterance()])
    person = annotator(project, "a")
    set_rejected(person.member, True)
    member = add_member(project, person.user, "reviewer")
    assert (member.role, member.active) == ("reviewer", False)
    set_rejected(person.member, False)
    assert add_member(project, person.user, "reviewer").active
