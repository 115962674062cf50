from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.cli.printing import add_format, printed
from annotation.core.problems import Problem
from annotation.core.splits import DEV, TEST
from annotation.evaluation.comparing import Comparison, compare
from annotation.results.comparison import comparison_tables
from annotation.training.runs import find_measured


class Command(console.Command):
    help = "Compare two runs on the same items, with confidence intervals and a paired test"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("first", type=int, metavar="RUN")
        parser.add_argument("second", type=int, metavar="RUN", help="differences are this less the first")
        parser.add_argument("--split", choices=(DEV, TEST), default=TEST)
        add_format(parser)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        first, second = (find_measured(project, number) for number in (options.first, options.second))
        comparison = compare(first, second, options.split)
        if comparison.changed and not comparison.items:
            raise Problem(
                "These runs share no labelled item of {split}. Items whose content differs: {count}.",
                split=options.split,
                count=comparison.changed,
            )
        if not comparison.items:
            raise Problem(
                "These runs share no labelled item of {split} that neither trained on.", split=options.split
            )
        tables, summary = printed(comparison_tables(comparison), options.format), _summary(comparison)
        if options.format != "text":
            self.say(summary)
        self.result(
            options,
            dict(comparison.to_json()),
            f"{tables}\n{summary}" if options.format == "text" else tables,
        )


def _summary(comparison: Comparison) -> str:
    lines = [
        f"Items: {comparison.items}, with the labels of {comparison.labels_of.title}. "
        f"Dialogues resampled: {comparison.dialogues}. Brackets hold 95% intervals.",
        f"Fixed: {len(comparison.fixed)}. Broken: {len(comparison.broken)}.",
    ]
    if comparison.unseen:
        lines.append(f"Left out, since one run trained on them or never saw them: {comparison.unseen}.")
    if comparison.changed:
        lines.append(f"Left out, since their content differs between the runs: {comparison.changed}.")
    if comparison.repeated:
        lines.append(f"Items whose text also occurs in train: {len(comparison.repeated)}.")
    return "\n".join(lines)
