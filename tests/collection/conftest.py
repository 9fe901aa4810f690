import shutil

import pytest

from eventdetect.workspace import Workspace
from tests.collection.server import Server


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    path = folder / "eventdetect.sqlite"
    Workspace(folder, f"sqlite:///{path}").database.engine.dispose()
    return path


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def stream_of(home, server, empty_sqlite):
    """Opens the default stream with these sources: tables, or the names of types for the server's own."""
    shutil.copy(empty_sqlite, home)  # Quicker than making the tables for each test.
    opened = []

    def open_stream(*sources, name="default", **settings):
        opened[:] = opened or [Workspace()]
        tables = [server.source(source) if isinstance(source, str) else source for source in sources]
        return opened[0].stream(name, sources=tables, **settings)

    yield open_stream
    for workspace in opened:
        workspace.database.engine.dispose()
