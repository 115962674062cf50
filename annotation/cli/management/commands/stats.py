from argparse import ArgumentParser, Namespace

from annotation.changes.running import settle
from annotation.cli import console
from annotation.quality.scoring import score
from annotation.quality.statistics import compute
from annotation.results.numbers import decimal, percent
from annotation.stats.agreement import Coefficient

_CAPTIONS: dict[Coefficient, str] = {
    "fleiss_kappa": "Fleiss' κ",
    "alpha_nominal": "Krippendorff's α, nominal",
}
_OF_GRADES: dict[Coefficient, str] = {"alpha_ordinal": "Krippendorff's α, ordinal"}
_OF_SPANS: dict[Coefficient, str] = {"span_f1": "Pairwise span F1"}


class Command(console.Command):
    help = "Show how far a project's annotators agree"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        with console.progress_bar() as progress:
            settle(project, progress)
            score(project)
            progress.begin("Counting")
            figures = compute(project, progress)
        agreement = figures["agreement"]
        captions = _CAPTIONS | (_OF_GRADES if project.kind.scale else _OF_SPANS)
        lines = [f"Items: {figures['items']}", f"Answers: {figures['answers']}"]
        lines += [f"{caption}: {decimal(agreement[name], 4)}" for name, caption in captions.items()]
        if agreement["reason"]:
            lines.append(agreement["reason"])
        if figures["with_suggestion"]:
            lines.append(f"Left out of agreement, as a suggestion was in view: {figures['with_suggestion']}")
        if (gold := figures["gold"])["judged"]:
            lines.append(f"Gold accuracy: {percent(gold['accuracy'])} ({gold['right']} of {gold['judged']})")
        self.result(options, figures, "\n".join(lines))
