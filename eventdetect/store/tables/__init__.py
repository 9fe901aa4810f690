"""Every table. Importing this package registers them all on `metadata`."""

from eventdetect.store.tables import click_events, click_files, collection, inputs, news, records
from eventdetect.store.tables.columns import metadata

__all__ = ["click_events", "click_files", "collection", "inputs", "metadata", "news", "records"]
