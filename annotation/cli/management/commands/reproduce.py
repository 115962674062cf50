import json
from argparse import ArgumentParser, Namespace

from django.urls import reverse

from annotation.accounts.links import link_to
from annotation.cli import console
from annotation.evaluation.studies import Design, outcomes, study_now
from annotation.forms.training import StudyForm
from annotation.training.vectors import find_vectors


class Command(console.Command):
    help = "Run the experiment of the project's paper, and print its tables"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        console.add_field(parser, StudyForm, "preset", metavar="{compact,paper}")
        console.add_field(parser, StudyForm, "seeds", metavar="N")
        parser.add_argument(
            "--vectors", metavar="NAME", help="default: general ones for Japanese, else from train"
        )
        console.add_set(parser, "a parameter of every model that has it")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        vectors = find_vectors(options.vectors, project) if options.vectors else None
        with console.progress_bar() as progress:
            study = study_now(
                project, Design(options.preset, options.seeds, vectors, dict(options.set)), progress
            )
        produced = outcomes(study)
        assert produced
        report = project.kind.report(produced)
        self.say(f"The report is at {link_to(reverse('study', args=[project.slug, study.pk]))}")
        self.result(
            options, {"study": study.pk, "report": report}, json.dumps(report, ensure_ascii=False, indent=2)
        )
