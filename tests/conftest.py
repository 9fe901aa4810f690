"""Fixtures that all tests share: a real Postgres, an empty home on each database, and the command line."""

import getpass
import ipaddress
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from eventdetect.workspace import Workspace

SHARED = Path(__file__).parents[2] / "shared"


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


@pytest.fixture(scope="session")
def postgres_url():
    if url := os.environ.get("EVENTDETECT_TEST_POSTGRES"):
        yield url
        return
    binaries = max(Path("/usr/lib/postgresql").glob("*/bin"))
    folder = Path(tempfile.mkdtemp())
    user = "postgres" if os.geteuid() == 0 else getpass.getuser()
    shutil.chown(folder, user)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def run(program, *arguments):
        subprocess.run([binaries / program, "-D", folder, *arguments], user=user, cwd=folder, check=True)

    run("initdb", "-U", "postgres", "-E", "UTF8", "--no-sync")
    run("pg_ctl", "start", "-l", folder / "log", "-o", f"-p {port} -h 127.0.0.1 -k {folder} -F")
    yield f"postgresql://postgres@127.0.0.1:{port}/postgres"
    run("pg_ctl", "stop", "-m", "immediate")
    shutil.rmtree(folder)


@contextmanager
def empty_database(server_url):
    url = sa.make_url(server_url)
    name = f"test_{uuid.uuid4().hex}"
    engine = sa.create_engine(url.set(drivername="postgresql+psycopg2"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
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
