import pytest

from eventdetect.workspace import Workspace
from tests.conftest import empty_database
from tests.reading import newsroom


@pytest.fixture(scope="package", params=["sqlite", "postgres"])
def filled_workspace(request, tmp_path_factory):
    """The newsroom on each database, shared by the tests that only read."""
    home = tmp_path_factory.mktemp("newsroom")

    def filled(url):
        workspace = Workspace(home, url)
        newsroom.fill(workspace.stream())
        yield workspace
        workspace.database.engine.dispose()

    if request.param == "sqlite":
        yield from filled(f"sqlite:///{home}/eventdetect.sqlite")
    else:
        with empty_database(request.getfixturevalue("postgres_url")) as url:
            yield from filled(url)


@pytest.fixture
def read(filled_workspace, cli, monkeypatch):
    """Runs a command on the newsroom."""
    monkeypatch.setenv("EVENTDETECT_DB", filled_workspace.database.engine.url.render_as_string(hide_password=False))
    return cli
