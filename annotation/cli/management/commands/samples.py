from argparse import ArgumentParser, Namespace
from pathlib import Path

from annotation.cli import console
from annotation.cli.demo import sample_files
from annotation.core.problems import Problem


class Command(console.Command):
    help = "Write the synthetic files that the tutorials use"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def run(self, options: Namespace) -> None:
        files = {options.folder / name: text.encode() for name, text in sample_files().items()}
        try:
            for path, content in files.items():
                if path.exists() and path.read_bytes() != content:
                    problem = Problem("Another file has this name. Choose a new folder.")
                    raise problem.at(file=str(path))
            options.folder.mkdir(parents=True, exist_ok=True)
            for path, content in files.items():
                path.write_bytes(content)
                self.stdout.write(str(path))
        except OSError as error:
            problem = Problem("The file cannot be written: {reason}.", reason=error.strerror)
            raise problem.at(file=str(error.filename or options.folder)) from None
        self.say("All of it is synthetic: a language model wrote the texts, and the votes are simulated.")
