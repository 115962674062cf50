"""A bulk action is a correction of chosen items. An app declares its own in a module called `actions`."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, NamedTuple, TypedDict

from django.db.models import QuerySet
from django.utils.module_loading import autodiscover_modules

from annotation.changes.operations import Pass, weighed_ids
from annotation.changes.pace import Keys
from annotation.core.problems import Problem
from annotation.core.problems import gettext_noop as _
from annotation.corrections import states
from annotation.corrections.recording import Correction
from annotation.corrections.states import State, States
from annotation.projects.models import Item, Member, Project, Role, covers


class Values(TypedDict, total=False):
    """What an action may ask for. `forms.bulk` checks them."""

    intent: str
    phrase: str
    slot: str
    to: str
    split: str
    use: str
    votes: int
    comment: str
    like: int
    """An item whose label the others get."""


class Request(TypedDict):
    items: list[int]
    values: Values
    member: int
    is_ticked: bool
    """Whether a person chose each item, and so has seen it."""


class Passed(NamedTuple):
    """An item stays as it is. The reason is in English, and translated when it is shown."""

    reason: str


ALREADY = Passed(_("They are already in that state."))

Outcomes = Mapping[int, State | Passed]

_ACTIONS: dict[str, type["Action"]] = {}


class Action(Correction[Request]):
    key: ClassVar[str]
    """Its name in requests."""
    title: ClassVar[str]
    """On its button."""
    explanation: ClassVar[str]
    asks_for: ClassVar[tuple[str, ...]] = ()
    may_ask_for: ClassVar[tuple[str, ...]] = ()
    role: ClassVar[Role] = Role.RESEARCHER
    sets_labels: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "key" in vars(cls):
            cls.name = f"bulk-{cls.key.replace('_', '-')}"
            _ACTIONS[cls.key] = cls
        super().__init_subclass__()

    @classmethod
    def fits(cls, project: Project) -> bool:
        return True

    @cached_property
    def values(self) -> Values:
        return self.params["values"]

    @property
    def detail(self) -> str:
        """For the list of changes."""
        return ", ".join(str(value) for value in self.values.values() if value)

    def reach(self, found: QuerySet[Item]) -> QuerySet[Item]:
        """The items that it is about, given those that were chosen."""
        return found

    def outcomes(self, pks: list[int]) -> Outcomes:
        """What it would do to a batch of items. It writes nothing, so the preview is made from it too."""
        raise NotImplementedError

    def contrast(self, wanted: States) -> dict[int, tuple[State, State]]:
        """Before and after, for the preview."""
        now = states.read(list(wanted), {name for state in wanted.values() for name in state})
        return {pk: (now[pk], state) for pk, state in wanted.items()}

    def carry_out(self, wanted: States) -> int:
        return self.put(wanted)

    def size(self) -> int:
        return len(self.params["items"])

    def passes(self) -> list[Pass]:
        return [Pass(self.keys, self.apply)]

    def keys(self) -> Keys:
        return weighed_ids(self.params["items"])

    def apply(self, pks: list[int]) -> int:
        """Each item is judged again as it is now, since a large change reaches it long after the preview."""
        present = list(Item.objects.filter(pk__in=pks).values_list("pk", flat=True))
        wanted = changing_of(self.outcomes(present))
        self.change.left_alone += len(set(pks) - wanted.keys())
        return self.carry_out(wanted)


def changing_of(outcomes: Outcomes) -> States:
    return {pk: each for pk, each in outcomes.items() if not isinstance(each, Passed)}


def all_actions() -> dict[str, type[Action]]:
    """By key. Those that set labels come first."""
    autodiscover_modules("actions")
    return dict(sorted(_ACTIONS.items(), key=lambda entry: not entry[1].sets_labels))


def actions_for(member: Member) -> dict[str, type[Action]]:
    return {
        key: action
        for key, action in all_actions().items()
        if covers(member.role, action.role) and action.fits(member.project)
    }


def action_for(member: Member, key: str) -> type[Action]:
    if action := (offered := actions_for(member)).get(key):
        return action
    raise Problem("This is not one of the actions that you can take here: {known}.", known=", ".join(offered))
