"""eventdetect's database and its sources' credentials, from Airflow Connections."""

from typing import TYPE_CHECKING

from airflow.sdk import Connection
from airflow.sdk.exceptions import AirflowNotFoundException

if TYPE_CHECKING:
    from eventdetect.workspace import Stream, Workspace

DATABASE = "eventdetect"


def workspace() -> "Workspace":
    """Fails without the Connection, rather than give each worker a SQLite file of its own."""
    from eventdetect.workspace import Workspace

    return Workspace(database_url=Connection.get(DATABASE).get_uri())


def open_stream(name: str) -> "Stream":
    return workspace().stream(name)


def credentials(name: str) -> str | None:
    """A Connection's login and password or, where it has no login, its password as a token."""
    try:
        connection = Connection.get(name)
    except AirflowNotFoundException:
        return None
    return f"{connection.login}:{connection.password or ''}" if connection.login else connection.password
