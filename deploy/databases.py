"""The roles and databases of a deployment: Airflow's, eventdetect's, and a role for BI tools that can only read."""

from contextlib import closing

import psycopg2
from psycopg2.sql import SQL, Identifier

from deploy.settings import Deployment

OWNERS = ("airflow", "eventdetect")  # Each has a database of its own name.
# Default privileges also cover the tables and views that later versions create.
READ_ONLY = """
    GRANT CONNECT ON DATABASE eventdetect TO reader;
    ALTER DEFAULT PRIVILEGES FOR ROLE eventdetect GRANT SELECT ON TABLES TO reader;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader;
"""


def create(deployment: Deployment) -> None:
    """Safe to repeat. It also gives each role the password that its secret now holds."""
    with closing(psycopg2.connect(deployment.database_url("postgres"))) as server:
        server.autocommit = True
        cursor = server.cursor()
        for role in (*OWNERS, "reader"):
            cursor.execute("SELECT FROM pg_roles WHERE rolname = %s", [role])
            statement = SQL("ALTER" if cursor.rowcount else "CREATE") + SQL(" ROLE {} LOGIN PASSWORD %s").format(
                Identifier(role)
            )
            cursor.execute(statement, [deployment.secret(role)])
        for owner in OWNERS:
            cursor.execute("SELECT FROM pg_database WHERE datname = %s", [owner])
            if not cursor.rowcount:
                cursor.execute(SQL("CREATE DATABASE {0} OWNER {0}").format(Identifier(owner)))
            cursor.execute(SQL("REVOKE ALL ON DATABASE {} FROM PUBLIC").format(Identifier(owner)))
    with closing(psycopg2.connect(deployment.database_url("postgres", "eventdetect"))) as database, database:
        database.cursor().execute(READ_ONLY)
