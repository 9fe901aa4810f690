"""Installing the reports in `sql/` as views."""

import sqlalchemy as sa


def are_current(connection: sa.Connection) -> bool:
    return True


def drop(connection: sa.Connection) -> None:
    pass


def install(connection: sa.Connection) -> None:
    pass
