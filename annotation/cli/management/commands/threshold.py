from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.evaluation import thresholds
from annotation.forms.filling import fill
from annotation.forms.inference import ThresholdForm
from annotation.inference.promoting import run_to_use
from annotation.results.numbers import percent


class Command(console.Command):
    help = "Show coverage against accuracy on dev, or set the chance below which a run is unsure"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("threshold", nargs="?", help="from 0, which is never, to 1")
        parser.add_argument(
            "--run", type=int, metavar="ID", help="default: the live run, else the newest model"
        )
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        run = run_to_use(console.find_project(options.project), options.run)
        if options.threshold is not None:
            form = fill(ThresholdForm(), {"threshold": options.threshold})
            thresholds.choose(run, form.cleaned_data["threshold"], None)
        found = thresholds.tradeoff(run)
        lines = [
            f"Run {run.title} is unsure below {found['threshold'] or 0:g}. On {found['items']:,} dev items:",
            "threshold\tcoverage\taccuracy",
            *(
                f"{each['threshold']:g}\t{percent(each['coverage'])}\t{percent(each['accuracy']['value'])}"
                for each in found["points"]
            ),
        ]
        self.result(options, {"run": run.pk, **found}, "\n".join(lines))
