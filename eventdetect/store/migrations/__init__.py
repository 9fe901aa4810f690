"""Bringing a database's tables and views up to date."""

from pathlib import Path

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.store import views

FOLDER = Path(__file__).parent
VERSION_TABLE = "eventdetect_version"  # Not Alembic's default name, which Airflow's own database uses.
# Files are named after their revisions, so the usual case needs no Alembic, which is slow to import.
REVISIONS = sorted(path.name.partition("_")[0] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def is_current(connection: sa.Connection) -> bool:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return False
    revision = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE)))
    if revision not in REVISIONS:
        raise EventDetectError(
            f"the database has schema {revision}, and this eventdetect knows up to {REVISIONS[-1]}: upgrade eventdetect"
        )
    return revision == REVISIONS[-1] and views.are_current(connection)


def upgrade(connection: sa.Connection) -> None:
    if is_current(connection):  # Another process got the lock first.
        return
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    views.drop(connection)  # Postgres will not alter a table under a view.
    command.upgrade(settings, "head")
    views.install(connection)
