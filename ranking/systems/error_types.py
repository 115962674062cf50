"""The 17 error types of Higashinaka, Araki, Tsukahara and Mizukami (SIGDIAL 2021), in our own words.

"Integrated taxonomy of errors in chat-oriented dialogue systems" orders them by how much must be read to see
the error: the reply alone, the turn before it, the whole chat, or the society around it. The ids are stored.
"""

from annotation.core.problems import gettext_noop as _

ERROR_TYPES = {
    "uninterpretable": (_("Unreadable"), _("No words or meaning can be made out.")),
    "grammatical-error": (_("Bad grammar"), _("The sentence is broken or unfinished.")),
    "semantic-error": (_("Makes no sense"), _("The grammar is right, but the words do not go together.")),
    "wrong-information": (_("Wrong facts"), _("It states something that is plainly untrue.")),
    "ignore-question": (_("Ignores a question"), _("The user asked something, and gets no answer.")),
    "ignore-request": (
        _("Ignores a request"),
        _("The user asked for something to be done, and the reply does not address it."),
    ),
    "ignore-proposal": (_("Ignores a proposal"), _("An offer or invitation gets neither a yes nor a no.")),
    "ignore-greeting": (_("Ignores a greeting"), _("A hello or goodbye is not returned.")),
    "ignore-expectation": (
        _("Misses the point"),
        _("It has the form of an answer, but not what was wanted."),
    ),
    "unclear-intention": (_("Unclear purpose"), _("One cannot tell why the system says this here.")),
    "topic-transition-error": (
        _("Jumps topic"),
        _("It moves to another subject with nothing to lead there."),
    ),
    "lack-of-information": (_("Says too little"), _("It leaves out who or what, so it is hard to follow.")),
    "self-contradiction": (_("Contradicts itself"), _("It goes against what the system said earlier.")),
    "contradiction": (_("Contradicts the user"), _("It goes against what the user said earlier.")),
    "repetition": (_("Repeats"), _("It says or asks again what has been covered.")),
    "lack-of-sociality": (_("Rude"), _("It is offensive, prejudiced or tactless.")),
    "lack-of-common-sense": (
        _("Against common sense"),
        _("It asserts a view that hardly anyone would hold."),
    ),
}
