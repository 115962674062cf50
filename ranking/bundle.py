"""Predicting with a downloaded bundle. It needs no database, no Django set-up and no network."""

from os import PathLike

from annotation.inference.bundles import open_bundle
from annotation.inference.loaded import LoadedModel
from ranking.domain import inference


def load(path: str | PathLike[str]) -> LoadedModel:
    return open_bundle(path, inference)
