from argparse import ArgumentParser, Namespace

from annotation.domain.files import Source
from annotation.domain.model_spec import DEFAULT_PRESET
from annotation.domain.options import parse_options
from annotation.domain.vector_params import PRESETS, VectorParams
from annotation.training.vectors import train_vectors
from annotation.web import console


class Command(console.Command):
    help = "Train word2vec vectors on text or dialogues"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["train"])
        parser.add_argument("name")
        parser.add_argument("corpora", nargs="+", metavar="CORPUS", type=Source.at)
        parser.add_argument("--preset", choices=PRESETS, default=DEFAULT_PRESET)
        console.add_set(parser, "a parameter")
        console.add_seed(parser)
        console.add_json(parser)

    def run(self, options: Namespace) -> None:
        params = parse_options(VectorParams, {**PRESETS[options.preset], **dict(options.set)})
        with console.progress_bar() as progress:
            vectors = train_vectors(options.name, options.corpora, params, options.seed, progress)
        summary = {"name": vectors.name, "words": vectors.words, "size": vectors.size}
        self.result(options, summary, "{name}: {words} words, {size} dimensions".format(**summary))
