from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from eventdetect.store.migrations import VERSION_TABLE
from eventdetect.store.tables import metadata


def test_the_migrations_make_the_tables_that_the_code_uses(stream):
    with stream.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []
