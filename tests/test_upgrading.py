"""Upgrading a database that others are reading, and running on an old SQLite."""

import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2
import pytest

from eventdetect.errors import EventDetectError
from eventdetect.store import database, migrations
from eventdetect.store.database import Database
from tests.conftest import empty_database


@pytest.fixture
def outdated(postgres_url, monkeypatch):
    """The address of a database whose views are those of an earlier release."""
    monkeypatch.setattr(database, "UPGRADE_PAUSE_SECONDS", 0.05)
    with empty_database(postgres_url) as url:
        with Database(url).write() as connection:
            connection.exec_driver_sql("UPDATE facts SET value = 'earlier' WHERE name = 'views_hash'")
            connection.exec_driver_sql("GRANT SELECT ON gaps TO PUBLIC; GRANT SELECT ON news_events TO pg_monitor")
        yield url


def reading(url, **options):
    connection = psycopg2.connect(url, **options)
    connection.cursor().execute("SELECT * FROM news_events")
    return closing(connection)


def test_an_open_transaction_holds_up_an_upgrade_but_no_other_reader(outdated):
    with ThreadPoolExecutor() as pool:
        with reading(outdated):
            upgraded = pool.submit(Database, outdated)
            for _ in range(8):
                time.sleep(0.1)
                with reading(outdated, options="-c lock_timeout=5s"):
                    assert not upgraded.done()
        with upgraded.result(timeout=60).read() as connection:
            assert migrations.is_current(connection)


def test_an_upgrade_that_cannot_go_ahead_names_the_reader_and_changes_nothing(outdated, monkeypatch):
    monkeypatch.setattr(database, "UPGRADE_WAIT_SECONDS", 0)
    with reading(outdated, application_name="Metabase") as reader:
        with pytest.raises(EventDetectError, match=rf"PID {reader.get_backend_pid()}, role \w+, Metabase"):
            Database(outdated)
        reader.cursor().execute("SELECT * FROM gaps")


def test_an_upgrade_keeps_the_rights_that_were_given_on_views(outdated):
    with Database(outdated).read() as connection:
        may_read = "SELECT has_table_privilege('pg_monitor', %s, 'SELECT')"
        rights = [connection.exec_driver_sql(may_read, (v,)).scalar() for v in ("gaps", "news_events", "slot_health")]
    assert rights == [True, True, False]


def test_nothing_is_sent_that_sqlite_3_34_lacks(cli, monkeypatch):
    """SQLAlchemy is told of the old version, and the statements are watched, as the real library is a newer one."""
    monkeypatch.setattr(sqlite3.dbapi2, "sqlite_version_info", database.OLDEST_SQLITE)
    sent, configure = set(), database._configure_sqlite

    def watch(connection, record):
        configure(connection, record)
        connection.set_trace_callback(lambda statement: sent.add(re.sub(r"'[^']*'|--.*", "", statement[:5000])))

    monkeypatch.setattr(database, "_configure_sqlite", watch)
    cli("demo")
    cli("forget", "--everything", "--yes", "--stream", "demo")
    assert sent and not re.findall(
        r"RETURNING|DROP COLUMN|MATERIALIZED|(?:FULL|RIGHT) (?:OUTER )?JOIN|->>", " ".join(sent)
    )


def test_a_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    with pytest.raises(EventDetectError, match=r"3\.34 is needed"):
        Database(tmp_path / "file")
