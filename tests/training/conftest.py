import pytest

from tests.training.posts import BIRDS, SERVICE, upload


@pytest.fixture
def stored(entity):
    """The bank's mentions, classified by the starter: those of `BIRDS`, then of `SERVICE`."""
    return upload(entity, [*BIRDS, *SERVICE])
