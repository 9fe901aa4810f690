"""Every table. Importing this package registers those of all its modules on `metadata`."""

import pkgutil
from importlib import import_module

import sqlalchemy as sa

from eventdetect.store.tables.columns import metadata

__all__ = ["metadata", "stream_names"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def stream_names(connection: sa.Connection) -> list[str]:
    """Every stream that has imported or collected anything."""
    files, *others = (metadata.tables[name].c for name in ("imported_files", "sources", "slots"))
    importing = sa.select(files.stream).where(files.state != "forgotten")
    return sorted(connection.scalars(sa.union(importing, *(sa.select(table.stream) for table in others))))
