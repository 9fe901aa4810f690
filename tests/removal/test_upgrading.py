"""What the first release stored opens whole, can be forgotten, and can be moved. See first_release.py."""

import json
import os
import tarfile

import psycopg2
import pytest
import sqlalchemy as sa

from eventdetect.store.database import Database
from eventdetect.store.tables import metadata
from eventdetect.workspace import Workspace
from tests.conftest import empty_database
from tests.removal.first_release import ARCHIVE


@pytest.fixture
def old_home(home, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(home.parent)
    monkeypatch.chdir(home.with_name("home-files"))
    return home


@pytest.fixture
def old_database(old_home, either_database):
    url = os.environ.get("EVENTDETECT_DB")
    if url:
        (old_home / "eventdetect.sqlite").unlink()
        with psycopg2.connect(url) as connection:
            connection.cursor().execute(old_home.with_name("postgres.sql").read_text())
        connection.close()
    location = url.replace("postgresql:", "postgresql+psycopg2:") if url else f"sqlite:///{old_home}/eventdetect.sqlite"
    return sa.create_engine(location, poolclass=sa.NullPool)


def rows(engine, tables):
    with engine.connect() as connection:
        return {table.name: sorted(map(repr, connection.execute(table.select()))) for table in tables}


def exported(cli, stream, kind):
    return list(map(json.loads, cli("export", kind, "--stream", stream).stdout.splitlines()))


def test_it_opens_whole_and_can_be_forgotten(old_database, old_home, cli):
    first = sa.MetaData()
    first.reflect(old_database)
    tables = [table for name, table in first.tables.items() if name in metadata.tables and name != "facts"]
    before = rows(old_database, tables)
    listed = cli("imports").stdout.splitlines()
    assert rows(old_database, tables) == before
    assert [line.split()[1] for line in listed if "only by period" in line] == ["many"] * 4
    assert len([line for line in listed if "ndjson" in line]) == 1
    for name, text in json.loads(old_home.with_name("exports.json").read_text()).items():
        then = [(event["id"], event["label"]) for event in map(json.loads, text.splitlines())]
        assert [(event["id"], event["label"]) for event in exported(cli, *name.split())] == then

    assert "had been imported before" in cli("import", "clicks", "clicks-0", "--stream", "one").stdout
    assert "Stream ubi will lose 1 click" in cli("forget", "--user", "ann", "--yes").stdout
    assert "zebedee" not in cli("export", "clicks", "--stream", "one").stdout
    cli("forget", "--file", "events.ndjson", "--yes")
    for name in ("queries-0", "documents-0"):
        cli("forget", "--file", name, "--stream", "one", "--yes")
    assert exported(cli, "one", "news") == []

    refusal = cli("forget", "--file", "queries-2", "--yes", fails=True).stderr
    assert "did not record which rows came from which file. Its rows lie within 24 Mar 2024." in refusal
    assert (
        "lose all before 25 Mar 2024 (UTC): 1 sighting, "
        in cli(*refusal.split("eventdetect ")[-1].split(), "--yes").stdout
    )
    assert exported(cli, "many", "news")
    with Workspace().database.read() as connection:
        assert set(connection.scalars(sa.text("SELECT stream FROM queries UNION SELECT stream FROM documents"))) == {
            "many"
        }


def test_moving_copies_every_table(old_home, postgres_url, cli, monkeypatch):
    cli("edit", "rename", exported(cli, "one", "news")[0]["id"], "Ünïcode \\ 'quoted'")
    cli("import", "queries", "queries-2", "--stream", "one")
    before = rows(Workspace().database.engine, metadata.sorted_tables)
    with empty_database(postgres_url) as url:
        assert "Copied" in cli("move", url).stdout
        target = Database(url)
        assert rows(target.engine, metadata.sorted_tables) == before
        target.engine.dispose()
        assert "has been moved to Postgres" in cli("forget", "--user", "ann", "--yes", fails=True).stderr
        monkeypatch.setenv("EVENTDETECT_DB", url)
        assert "already holds data" in cli("move", fails=True).stderr
        cli("forget", "--file", "queries-2", "--stream", "one", "--yes")  # It numbers new rows after the copied ones.
        assert "Ünïcode" in [event["label"][:7] for event in exported(cli, "one", "news")]


def test_moving_needs_a_source_and_postgres(home, cli):
    assert "nothing to move" in cli("move", "postgresql://127.0.0.1/absent", fails=True).stderr
    cli("imports")
    assert "give the address of a Postgres database" in cli("move", "other.sqlite", fails=True).stderr
