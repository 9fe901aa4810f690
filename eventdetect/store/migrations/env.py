"""Alembic's entry point. It runs inside the caller's transaction."""

from alembic import context

from eventdetect.store.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
