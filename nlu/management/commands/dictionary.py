from argparse import ArgumentParser, Namespace
from pathlib import PurePath

from annotation.cli import console
from annotation.core.problems import Problem
from nlu.dictionaries import reading, storing


class Command(console.Command):
    help = "Add a dictionary of slots' phrases; with no file, list the project's"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        change = parser.add_mutually_exclusive_group()
        change.add_argument(
            "file", type=console.source, nargs="?", help="a table of slot, phrase and value, or Rasa's YAML"
        )
        change.add_argument("--from-train", action="store_true", help="list the spans tagged in train")
        change.add_argument("--delete", type=int, metavar="ID")
        parser.add_argument("--slot", default="", help="for a plain list with one phrase a line")
        parser.add_argument("--replace", action="store_true", help="the earlier files of this name")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        if project.kind_name != "nlu":
            raise Problem("Only a project of intents and slots has dictionaries.")
        if options.file:
            phrases = reading.read_file(options.file, options.slot)
            self._tell(
                options, storing.add(project, PurePath(options.file.name).name, phrases, options.replace)
            )
        elif options.from_train:
            self._tell(options, storing.add(project, storing.FROM_TRAIN, reading.from_train(project)))
        else:
            if options.delete is not None:
                if not (doomed := storing.dictionaries(project).filter(pk=options.delete).first()):
                    raise Problem("This project has no dictionary {id}.", id=options.delete)
                storing.remove(doomed, None)
            rows = storing.summaries(project)
            lines = [
                f"{row['id']}\t{row['name']}\t{row['phrases']}\t{', '.join(row['slots'])}" for row in rows
            ]
            self.result(options, rows, "\n".join(["id\tname\tphrases\tslots", *lines]))

    def _tell(self, options: Namespace, added: storing.Added) -> None:
        if added["new_slots"]:
            self.say(f"New slots: {', '.join(added['new_slots'])}.")
        if clashes := added["other_values"]:
            self.say(
                f"{len(clashes)} are listed again with another value, such as {clashes[0]}. The first stands."
            )
        slots = ", ".join(f"{slot} {count:,}" for slot, count in added["slots"].items())
        text = f"Added {added['phrases']:,} phrases as dictionary {added['id']} ({slots})."
        self.result(options, added, text)
