"""eventdetect's database and its sources' credentials, from Airflow Connections."""

from typing import TYPE_CHECKING
from urllib.parse import urlencode

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

if TYPE_CHECKING:
    from eventdetect.workspace import Stream, Workspace

DATABASE = "eventdetect"
HOOK_OPTIONS = ("cursor", "sqlalchemy_scheme", "sqlalchemy_query")  # Extras for Airflow's own hook, not for Postgres.


def workspace() -> "Workspace":
    """Fails without the Connection, rather than give each worker a SQLite file of its own."""
    from eventdetect.workspace import Workspace

    return Workspace(database_url=database_url(Connection.get(DATABASE)), in_airflow=True)


def database_url(connection: Connection) -> str:
    """Airflow's own URL packs all the extras into one option, `__extra__`, as soon as one of them is not text."""
    options = {
        name: int(value) if isinstance(value, bool) else value
        for name, value in connection.extra_dejson.items()
        if name not in HOOK_OPTIONS and value is not None
    }
    return f"{connection.get_uri().partition('?')[0]}?{urlencode(options)}"


def open_stream(name: str) -> "Stream":
    return workspace().existing_stream(name)


def credentials(name: str) -> str | None:
    """A Connection's login and password or, where it has no login, its password as a token."""
    try:
        connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return f"{connection.login}:{connection.password or ''}" if connection.login else connection.password
