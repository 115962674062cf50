from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from django.forms import model_to_dict

from annotation.domain.options import options_of, parse_options
from annotation.domain.problems import Problem
from annotation.quality.reconfiguring import save_settings
from annotation.quality.scoring import score
from annotation.web import console
from annotation.web.forms.projects import SettingsForm


class Command(console.Command):
    help = "Show or change a project's settings"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        console.add_set(parser, "a setting")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        fields = SettingsForm.Meta.fields
        if changes := dict(options.set):
            general = model_to_dict(project, fields) | {
                name: changes.pop(name) for name in fields if name in changes
            }
            if strangers := changes.keys() - options_of(project.kind.rules).keys():
                names = ", ".join([*fields, *options_of(project.kind.rules)])
                raise Problem("There is no such setting. Try one of: {names}.", names=names).at(
                    field=min(strangers)
                )
            project.rule_values = asdict(parse_options(project.kind.rules, project.rule_values | changes))
            form = SettingsForm(general, project)
            del form.fields["train_share"]  # here it is whatever the other two leave
            for name, errors in form.errors.items():
                raise Problem("This value is not valid ({reason}).", reason=errors[0]).at(field=name)
            save_settings(project)
            score(project)
        settings = model_to_dict(project, fields) | asdict(project.rules)
        self.result(options, settings, "\n".join(f"{name} = {value}" for name, value in settings.items()))
