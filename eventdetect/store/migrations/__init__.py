"""Bringing a database's tables and views up to date."""

from pathlib import Path

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.store import search_index, views

FOLDER = Path(__file__).parent
VERSION_TABLE = "eventdetect_version"  # Not Alembic's default name, which Airflow's own database uses.
# Files are named after their revisions, so the usual case needs no Alembic, which is slow to import.
REVISIONS = sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))

LOCK_TIMEOUT = "300ms"  # So long may a reader be kept waiting by an upgrade that is itself waiting.
LOCK_NOT_AVAILABLE, DEADLOCK_DETECTED = "55P03", "40P01"
_READERS = """
SELECT DISTINCT concat_ws(', ', 'PID ' || pid, 'role ' || usename, nullif(application_name, ''))
FROM pg_locks JOIN pg_stat_activity USING (pid) JOIN pg_class ON pg_class.oid = relation
WHERE datname = current_database() AND relnamespace = quote_ident(current_schema())::regnamespace
    AND granted AND pid <> pg_backend_pid()
"""


def is_current(connection: sa.Connection) -> bool:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return False
    revision = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))
    if revision not in REVISIONS:
        raise EventDetectError(
            f"the database has schema {revision}, and this eventdetect knows up to {REVISIONS[-1]}: upgrade eventdetect"
        )
    return revision == REVISIONS[-1] and views.are_current(connection)


def try_upgrade(connection: sa.Connection) -> str | None:
    """Upgrade, or else change nothing and say who is in the way.

    Postgres changes no view or table that an open transaction has read, and queues new readers behind the wait.
    """
    if connection.dialect.name == "sqlite":
        upgrade(connection)
        return None
    try:
        with connection.begin_nested():
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
            upgrade(connection)
    except sa.exc.OperationalError as error:
        if getattr(error.orig, "pgcode", None) not in (LOCK_NOT_AVAILABLE, DEADLOCK_DETECTED):
            raise
        return "; ".join(connection.scalars(sa.text(_READERS))) or "it has just ended"
    return None


def upgrade(connection: sa.Connection) -> None:
    if is_current(connection):  # Another process got the lock first.
        return
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    grants = views.grants(connection)
    views.drop(connection)  # Postgres will not alter a table under a view.
    command.upgrade(settings, "head")
    views.install(connection)
    search_index.fill(connection)
    for grant in grants:
        connection.exec_driver_sql(grant, execution_options={"no_parameters": True})
