"""How a kind of task plugs into the loop. The loop never asks which kind it has."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeVar

from annotation.core import Json
from annotation.kinds.analysis import Analysis
from annotation.kinds.assistance import Assistance, Suggestions
from annotation.kinds.browsing import Browsing
from annotation.kinds.consensus import Consensus
from annotation.kinds.consistency import Consistency
from annotation.kinds.editing import Editing
from annotation.kinds.formats import Formats
from annotation.kinds.gold import Marking
from annotation.kinds.inference import Inference
from annotation.kinds.judgments import Judgments, Verdict
from annotation.kinds.model_spec import Arm, ModelSpec
from annotation.kinds.names import Names
from annotation.kinds.outcomes import Outcomes
from annotation.kinds.parts import Parts
from annotation.kinds.records import (
    Answer,
    Content,
    Example,
    Final,
    Label,
    LabelSet,
    Layout,
    Prediction,
    Rename,
    Screen,
)

Project = TypeVar("Project", contravariant=True)  # the stored project, which lies in a higher layer


class TaskKind(Protocol[Project]):
    """A kind extends this, and writes only what it has: whatever has a value or a body here is optional.

    It also has `urls` with `dashboard` and `report`, and templates; see docs/architecture.md.
    """

    name: str
    title: str
    summary: str
    rules: type
    """A dataclass of options: the project settings that only this kind has."""
    tallies: Mapping[str, str]
    """The captions of the counts in its verdicts."""
    scale: Mapping[str, str] = {}
    """If its labels are ordered: the caption of each, from the worst up."""

    formats: Formats
    analysis: Analysis
    assistance: Assistance
    browsing: Browsing
    consensus: Consensus
    consistency: Consistency
    editing: Editing
    inference: Inference
    marking: Marking
    names: Names | None = None
    parts: Parts | None = None
    suggestions: Suggestions | None = None

    @property
    def models(self) -> Mapping[str, ModelSpec]:
        return self.inference.MODELS

    # Records

    def recognises(self, record: Json) -> bool: ...

    def parse(self, raw: Json) -> tuple[Judgments, list[str]]:
        """A native record's judgments, and the names of the fields that were not read."""

    def record(self, judgments: Judgments, verdict: Verdict) -> Json:
        """The kind's fields of a native record."""

    def identity(self, content: Content) -> Json:
        """The texts that make two records the same one."""

    def texts(self, content: Content) -> list[str]:
        """All that can be searched. The first stands for the item in lists."""

    def rewrite(self, content: Content, change: Callable[[str], str]) -> Content:
        """The content with each of those texts changed."""

    def default_group(self, content: Content) -> str:
        """What must stay within one split when the record names no group."""

    def add_final(self, stored: Final, new: Final, rules: Any) -> Final:
        """Fill the gaps of a final label; raise a Problem where the two differ."""

    # Labelling

    def present(self, project: Project, content: Content, layout: Layout) -> Screen: ...

    def clean_answer(self, project: Project, content: Content, layout: Layout, answer: object) -> Answer:
        """Check an answer as it was sent, and give the form in which it is stored."""

    def lay_out_again(self, content: Content, answer: Answer) -> Layout:
        """A layout in which a reviewer edits a stored answer. It is the same at every call."""

    def decide(self, answer: Answer, final: Final | None, rules: Any) -> Final:
        """The final label that an answer makes. What it leaves out stays as in `final`."""

    def warnings(self, project: Project) -> list[str]:
        """What in the set-up keeps answers from becoming labels."""

    def describe(self, judgments: Judgments, verdict: Verdict) -> Json:
        """The context of the kind's `item.html`."""

    # Training

    def example(self, content: Content, label: Label, keep_unlabelled: bool = False) -> Example:
        """By default without the parts that have no label."""

    def passages(self, content: Content) -> Iterable[Sequence[str]]:
        """Runs of turns by which the item's dialogue can be known in an unlabelled corpus."""

    def clean_prediction(self, content: Content, prediction: Json) -> Prediction:
        """Check a prediction that another system made."""

    def arms(self, project: Project) -> list[Arm]:
        """The methods that its paper compares, as far as the project's data allows."""

    def report(self, outcomes: Outcomes) -> Mapping[str, Any]:
        """The paper's tables."""

    # Optional: for items with several parts to judge, such as the candidate replies to a context

    def has_context(self, content: Content) -> bool:
        """Whether there is anything to judge the parts by. A dialogue's opening turn has nothing."""
        return True

    def metadata(self, content: Content) -> list[Json]:
        """The parts' own, which is searched for personal details."""
        return []

    def rewrite_metadata(self, content: Content, change: Callable[[Json], Json]) -> Content:
        return content

    def needs_answers(self, final: Final, content: Content) -> bool:
        """Whether a final label leaves anything for annotators to do."""
        return False

    def for_copy(self, said: Answer | Final | Layout, source: Content, target: Content) -> Any:
        """The same about a content with the very same texts, whose parts may have other ids."""
        return said

    def may_need_more(self, content: Content, rules: Any) -> bool:
        """Whether any answers could call for more than the overlap, adaptive overlap aside."""
        return False

    def lay_out(self, judgments: Judgments, overlap: int, rules: Any) -> Layout:
        """Fix how one annotator will see the item, so that later settings cannot garble the answer."""
        return {}

    def present_answer(self, layout: Layout, stored: Answer) -> Any:
        """The inverse of `clean_answer`."""
        return stored

    def as_answer(self, final: Final, rules: Any) -> Answer:
        """A final label as an answer, for a reviewer to edit."""
        return final

    # Optional: for labels that can be given in part, such as an intent without its slots

    def missing_parts(self, project: Project) -> Callable[[Label], set[str]]:
        """Tells what annotators could add to a label, a final label or an answer."""
        return lambda label: set()

    def with_given(self, layout: Layout, final: Final | None) -> Layout:
        """The layout that asks only for what a final label leaves open."""
        return layout

    # Optional: for projects that name their own labels

    def label_set(self, project: Project) -> LabelSet:
        return {}

    def frozen_labels(self, project: Project) -> LabelSet:
        """What a snapshot keeps: the label set, with whatever else the project knows of its labels."""
        return self.label_set(project)

    def pre_tag(self, project: Project, content: Content, layout: Layout) -> Answer | None:
        """The part of an answer that the project's own lists give, where no model suggests one."""
        return None

    def current_names(self, project: Project) -> Rename:
        return lambda label: label
