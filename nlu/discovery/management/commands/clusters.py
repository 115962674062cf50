from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.core.problems import Problem
from annotation.files.jsonl import to_line
from annotation.meaning.groups import default_count, find_groups
from annotation.training.embedding import vectors_of
from nlu.discovery.forms import GroupingForm


class Command(console.Command):
    help = "Group all utterances by meaning, without reading a label"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        console.add_field(parser, GroupingForm, "count", metavar="K", help="default: by the number of texts")
        parser.add_argument("--no-encoder", action="store_true", help="quicker, and it downloads nothing")

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        if project.kind_name != "nlu":
            raise Problem("Only a project of intents and slots has utterances to group.")
        items = project.items.order_by("pk").defer("search_text", "unmasked")
        said = [(item.envelope["id"], item.content["text"]) for item in items.iterator()]
        texts = list(dict.fromkeys(text for _id, text in said))
        with console.progress_bar() as progress:
            vectors, encoder = vectors_of(texts, progress, not options.no_encoder)
            groups = find_groups(vectors, options.count or default_count(len(texts)))
        self.say(f"Groups: {len(groups)}, made with {encoder or 'no encoder'}.")
        numbers = {texts[row]: number for number, rows in enumerate(groups) for row in rows}
        for key, text in said:
            self.stdout.write(to_line({"id": key, "cluster": numbers[text]}))
