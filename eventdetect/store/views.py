"""The files in `sql/`: what their comments say, and installing them as views.

A file is one SELECT. Its opening comment says what it shows, and holds an `Order:` line and perhaps a `Sum:` line for
`eventdetect report`. A comment at the end of a line documents the column that the line names.
"""

import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from hashlib import blake2b
from pathlib import Path

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.store.tables.records import facts
from eventdetect.store.upsert import upsert

# Inside the package in a wheel, beside it in a checkout.
_PACKAGED = Path(__file__).parents[1] / "sql"
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "sql"


@dataclass(frozen=True)
class View:
    name: str
    description: str
    columns: dict[str, str]  # Each with its meaning.
    order: list[str]  # Such as "day DESC".
    summed: list[str]  # Columns that a report adds up over its days.
    select: str


@cache
def catalogue() -> dict[str, View]:
    """Every view, each after those that it reads."""
    views = {path.stem: _parse(path) for path in sorted(FOLDER.glob("*.sql"))}
    reads = {
        name: [read for read in re.findall(r"(?:FROM|JOIN) (\w+)", view.select) if read in views]
        for name, view in views.items()
    }
    return {name: views[name] for name in TopologicalSorter(reads).static_order()}


def _parse(path: Path) -> View:
    opening, keyword, rest = path.read_text(encoding="utf-8").partition("\nSELECT")
    lines = [line.removeprefix("-- ") for line in opening.splitlines()]
    lists = dict(line.split(": ") for line in lines if line.startswith(("Order: ", "Sum: ")))
    return View(
        name=path.stem,
        description=" ".join(line for line in lines if line.partition(": ")[0] not in lists),
        columns=dict(re.findall(r"(\w+),?  -- (.+)", rest)),
        order=lists["Order"].split(", "),
        summed=lists["Sum"].split(", ") if "Sum" in lists else [],
        select=(keyword + rest).strip(),
    )


def are_current(connection: sa.Connection) -> bool:
    return _fact(connection, "views_hash") == _hash()


def grants(connection: sa.Connection) -> list[str]:
    """Statements that give back the right to read each view, which Postgres drops with it."""
    if connection.dialect.name == "sqlite":
        return []
    given = sa.text("""
        SELECT format('GRANT SELECT ON %I TO %s', relname, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
        FROM pg_class, aclexplode(relacl)
        WHERE relname = ANY(:views) AND pg_table_is_visible(oid) AND privilege_type = 'SELECT'
    """)
    return list(connection.scalars(given, {"views": list(catalogue())}))


def drop(connection: sa.Connection) -> None:
    """Drop the views that were installed, and no others."""
    if not sa.inspect(connection).has_table(facts.name):
        return
    for name in reversed(_fact(connection, "views").split()):
        try:
            connection.execute(sa.text(f"DROP VIEW IF EXISTS {connection.dialect.identifier_preparer.quote(name)}"))
        except sa.exc.InternalError as error:
            # CASCADE would take the user's own views with it.
            dependents = " ".join(re.findall(r"DETAIL: +(.+)", str(error.orig)))
            raise EventDetectError(
                f"the view {name} must be replaced, but {dependents}: drop that, run this again, and put it back"
            ) from None


def install(connection: sa.Connection) -> None:
    def run(statement: str) -> None:
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    def comment(target: str, text: str) -> None:
        if connection.dialect.supports_comments:  # SQLite keeps the file's own comments in its schema.
            run(f"COMMENT ON {target} IS $text${text}$text$")

    for view in catalogue().values():
        run(f"CREATE VIEW {view.name} AS\n-- {view.description}\n{view.select}")
        comment(f"VIEW {view.name}", view.description)
        for column, meaning in view.columns.items():
            comment(f"COLUMN {view.name}.{column}", meaning)
    installed = {"views": " ".join(catalogue()), "views_hash": _hash()}
    upsert(connection, facts, [{"name": name, "value": value} for name, value in installed.items()])


def _fact(connection: sa.Connection, name: str) -> str:
    return connection.scalar(sa.select(facts.c.value).where(facts.c.name == name)) or ""


def _hash() -> str:
    return blake2b(repr(catalogue()).encode(), digest_size=16).hexdigest()
