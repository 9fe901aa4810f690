"""Reading users' files: CSV, TSV, JSON Lines and Parquet, gzipped or not."""

from eventdetect.files.layouts import Column, Layout
from eventdetect.files.reader import read, scan
from eventdetect.settings.files import ReadOptions

__all__ = ["Column", "Layout", "ReadOptions", "read", "scan"]
