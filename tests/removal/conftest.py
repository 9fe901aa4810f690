import os

import pytest

from tests.removal.homes import Home


@pytest.fixture
def ours(either_database, home):
    """A home on each database."""
    made = Home(home, os.environ.get("EVENTDETECT_DB"))
    yield made
    made.stream.database.engine.dispose()


@pytest.fixture
def never(tmp_path):
    """A home to compare with, which is given only what should remain."""
    return Home(tmp_path / "never")
