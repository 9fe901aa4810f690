"""Importing a catalogue, which names the pages or products that a click log knows only by id."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect.collection.importing import Imported, import_files
from eventdetect.files.batch import FileError
from eventdetect.files.layouts import Column, Layout, optional
from eventdetect.files.reader import read
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import bulk, search_index, versions
from eventdetect.store.tables.catalogue import catalogue
from eventdetect.wording import count
from eventdetect.workspace import Stream

LAYOUT = Layout(
    [
        Column("page", "id", "sku product_id item_id doc_id object_id id variant_sku url page_url link", blanks=True),
        Column("title", also="name product_name product_title item_name page_title headline", blanks=True),
        optional("url", "link product_url page_url permalink"),
    ]
)


def import_pages(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    notes: list[str] = []

    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, pa.Table]]:
        own_notes: list[str] = []
        if tables := list(read(path, LAYOUT, options, progress, own_notes)):
            rows = pa.concat_tables(tables).sort_by("row")
            yield len(rows), _one_for_each_page(path, rows, own_notes)
        notes.extend(note for note in own_notes if note not in notes)

    def store(connection: sa.Connection, path: Path, origin: int, pages: pa.Table) -> int:
        latest = connection.scalar(sa.select(sa.func.max(catalogue.c.edition)).filter_by(stream=stream.name)) or 0
        for name, value in {"stream": stream.name, "origin": origin, "edition": latest + 1}.items():
            pages = pages.append_column(name, pa.repeat(value, len(pages)))
        bulk.load(connection, catalogue, pages)
        search_index.write(connection, stream.name, stream.settings.language, "clicks")
        versions.touch_all(connection, stream.name, "clicks")  # Exports hold the titles.
        return len(pages)

    return replace(import_files(stream, "pages", paths, options, prepare, store), notes=tuple(notes))


def _one_for_each_page(path: Path, rows: pa.Table, notes: list[str]) -> pa.Table:
    named = rows.filter(pc.and_(rows["page"].is_valid(), rows["title"].is_valid()))
    if skipped := len(rows) - len(named):
        if skipped > len(named):
            cause = f"{skipped:,} of {count(len(rows), 'row')} have no page or no title. {notes[-1]}"
            raise FileError(path, f"{cause} Name the right ones with --column, or take those rows out")
        notes.append(f"Skipped {count(skipped, 'row')} of {path.name} with no page or no title.")
    last = named.group_by("page").aggregate([("row", "max")])["row_max"]
    pages = named.filter(pc.is_in(named["row"], last))
    # Reports link to it, so it must be a web address.
    url = pc.coalesce(pages["url"], pages["page"])
    url = pc.if_else(pc.match_substring_regex(url, "(?i)^https?://"), url, None)
    return pa.table({"page": pages["page"], "title": pages["title"], "url": url})
