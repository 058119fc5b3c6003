import pytest
from django.conf import settings

from classifier.encoder import Encoder


@pytest.fixture(scope="session")
def encoder():
    return Encoder.load(settings.CACHE_DIR, settings.ENCODER_SOURCE)
