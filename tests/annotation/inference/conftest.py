import pytest

from tests.quick_runs import predictor, train  # noqa: F401
from tests.samples import labelled_contexts, labelled_utterances, with_splits


@pytest.fixture
def ranking(transactional_db, load):
    return load(with_splits(labelled_contexts(40)))


@pytest.fixture
def nlu(transactional_db, load):
    return load(with_splits(labelled_utterances(60)))
