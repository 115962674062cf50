from argparse import ArgumentParser, Namespace

from annotation.cli import console
from annotation.core.problems import Problem
from annotation.forms.filling import fill
from ranking.judges import managing
from ranking.judges.forms import JudgeForm
from ranking.judges.llm.planning import Preview, preview

_OUTCOME = (
    "{name}: {judged:,} of {replies:,} replies are model-labelled. "
    "Unreadable: {unreadable:,}. Not judged: {waiting:,}."
)


class Command(console.Command):
    help = "Store a model's judgments of the replies: from a file, a run or a language model"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("name", help="a name that is in use adds to that judge")
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--file", type=console.source, help="grades or a prediction on each line")
        source.add_argument("--run", type=int, metavar="ID")
        source.add_argument("--llm", metavar="ENDPOINT", help="a name that the operator gave, not an address")
        parser.add_argument("--replace", action="store_true", help="delete this name's earlier judgments")
        parser.add_argument("--retry", action="store_true", help="ask again where an answer was unreadable")
        parser.add_argument("--dry-run", action="store_true", help="show what --llm would send, and stop")
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        project = console.find_project(options.project)
        managing.require_ranking(project)
        with console.opened(options.file and options.file.path) as file:
            if file is not None:
                file.name = options.file.name
            values = {name: getattr(options, name) for name in JudgeForm.base_fields} | {"file": file}
            asked = fill(JudgeForm(), values).cleaned_data
            if options.llm:
                plan = preview(project, asked["name"], options.llm, options.replace, options.retry)
                if options.dry_run:
                    first = [f"[{message['role']}]\n{message['content']}" for message in plan["messages"]]
                    return self.result(options, plan, "\n\n".join([_summary(plan), *first]))
                self.say(_summary(plan))
            elif options.dry_run or options.retry:
                raise Problem("--dry-run and --retry go with --llm.")
            job = managing.start(project, None, **asked, foreground=True)
        with console.progress_bar() as progress:
            managing.perform(job, progress)
        assert job.result
        self.result(options, job.result, _OUTCOME.format(**job.result))


def _summary(plan: Preview) -> str:
    return (
        "{requests:,} requests, about {characters:,} characters in all, to {model} at {host}. "
        "Judged already: {kept:,} replies. Held back for personal details: {held_back:,}."
    ).format(**plan)
