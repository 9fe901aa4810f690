"""Fixtures that all tests share: a real Postgres, an empty home on each database, and the command line."""

import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from deploy.postgres import Postgres
from eventdetect.workspace import Workspace

SHARED = Path(__file__).parents[2] / "shared"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI with the real data present, nothing has a reason to be skipped."""
    report = yield
    if report.skipped and os.environ.get("EVENTDETECT_TEST_ALL") and SHARED.is_dir():
        report.outcome, report.longrepr = "failed", f"No test may be skipped here. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may reach a real service, even by way of a default."""
    resolve = socket.getaddrinfo

    def guarded(host, *args, **kwargs):
        if host not in (None, "localhost") and not _is_loopback(host):
            pytest.fail(f"the test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@contextmanager
def throwaway_postgres(folder):
    server = Postgres(folder / "postgres", password=uuid.uuid4().hex, durable=False)
    try:
        with server:
            yield server
    finally:
        shutil.rmtree(server.folder)


@pytest.fixture(scope="session")
def postgres_url(tmp_path_factory):
    """The server that tests share: the one at EVENTDETECT_TEST_POSTGRES, or else one started here."""
    if url := os.environ.get("EVENTDETECT_TEST_POSTGRES"):
        yield url
        return
    with throwaway_postgres(tmp_path_factory.mktemp("server")) as server:
        yield server.url


@pytest.fixture
def own_postgres(tmp_path):
    """A server for one test, which may stop, start and restart it."""
    with throwaway_postgres(tmp_path) as server:
        yield server


@contextmanager
def empty_database(server_url):
    url = sa.make_url(server_url)
    name = f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg2"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        # Sorted as most servers sort, which is not as SQLite does.
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en-US'")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty EVENTDETECT_HOME, on SQLite unless the test also asks for `either_database`."""
    monkeypatch.setenv("EVENTDETECT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("EVENTDETECT_DB", raising=False)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, home, monkeypatch):
    """Runs the test once on each database."""
    if request.param == "sqlite":
        yield request.param
        return
    with empty_database(request.getfixturevalue("postgres_url")) as url:
        monkeypatch.setenv("EVENTDETECT_DB", url)
        yield request.param


@pytest.fixture
def stream(either_database):
    """The default stream of an empty home, on each database."""
    stream = Workspace().stream()
    yield stream
    stream.database.engine.dispose()


@pytest.fixture
def cli(home, monkeypatch, capsys):
    """Runs a command in this process, and checks that it succeeds or, with `fails=True`, that it does not."""
    from eventdetect.cli import main

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["eventdetect", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        code = ended.value.code
        assert bool(code) == fails, f"{code}\n{out}\n{err}"
        return subprocess.CompletedProcess(arguments, code, out, err + (code if isinstance(code, str) else ""))

    return run
