from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.core.problems import Problem
from annotation.evaluation import pins
from annotation.inference import pinning, promoting
from annotation.training.models import Run
from annotation.training.predicting import predict
from annotation.training.runs import find_run


class Command(console.Command):
    help = "Make a run live, or roll back; with neither, show which runs have been live"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        change = parser.add_mutually_exclusive_group()
        change.add_argument("run", type=int, nargs="?")
        change.add_argument("--roll-back", action="store_true", help="to the run that was live before")
        parser.add_argument("--force", action="store_true", help="though it breaks pinned cases")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        if options.roll_back:
            promoting.roll_back(project)
        elif options.run is not None:
            self._promote(find_run(project, options.run), options.force)
        history = list(project.promotions.select_related("run", "by"))
        lines = [f"Run {history[0].run.title} is live." if history else "No run is live."]
        lines += [
            f"{each.created_at:%Y-%m-%d %H:%M}  {'rolled back to' if each.is_rollback else 'promoted'} "
            f"{each.run.title}  {each.by or 'command line'}"
            for each in history
        ]
        document = {
            "live": history[0].run_id if history else None,
            "history": [promoting.describe(each) for each in history],
        }
        self.result(options, document, "\n".join(lines))

    def _promote(self, run: Run, force: bool) -> None:
        promoting.require_model(run)
        pinned = pins.cases(run.project)
        with console.progress_bar() as progress:
            pins.try_on(run, pinned, lambda contents: predict(run, contents, progress))
        outcomes = pins.outcomes(run, pinned)
        if outcomes:
            self.say(
                "Of {all} pinned cases, it breaks {broken} and keeps {holds}. "
                "It was trained on {trained_on} of them.".format(**pinning.counts(outcomes))
            )
        for row in pinning.describe(run, outcomes):
            if row["state"] != pins.State.HOLDS or row["was_trained_on"]:
                self.say(f"  {row['state']}{', trained on it' * row['was_trained_on']}: {row['text']}")
        try:
            promoting.promote(run, despite=[case.pin.pk for case in pinned] if force else ())
        except promoting.BreaksPins as problem:
            problem.advice = Problem("To promote it all the same, add --force.")
            raise
