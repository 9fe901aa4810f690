"""Lists of popular queries. They are shown as they stand, so a log of single searches must not pass for one."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.files import layouts, log_layouts, reader, trending
from eventdetect.files.batch import FileError
from eventdetect.files.layouts import named
from eventdetect.progress import Progress
from eventdetect.settings.files import ReadOptions

_LOG_NAMES = f"{log_layouts.USER_NAMES} {log_layouts.SESSION_NAMES} {log_layouts.CLICKED_NAMES} ip ip_address"
_USE_CLICKS = "use `import clicks`, which shows only what several people searched for"
_ENOUGH_ROWS = 20  # To tell a log by its times.


def read(path: Path, options: ReadOptions, progress: Progress, notes: list[str]) -> Iterator[pa.Table]:
    if trending.is_export(path, options):
        yield from trending.sightings(path, options, notes)
        return
    for rows in reader.read(path, replace(layouts.QUERIES, objection=_is_a_log), options, progress, notes):
        if "rank" not in options.columns and _has_single_searches(rows):
            cause = "most rows have a time of their own and no rank or volume, as in a log of single searches"
            raise FileError(path, f"{cause}: {_USE_CLICKS}. If they are popular queries, add --column rank=")
        yield rows


def _is_a_log(header: Sequence[str], chosen: Mapping[str, str]) -> str | None:
    unused = [name for name in header if name not in chosen.values()]
    if name := named(unused, _LOG_NAMES):
        return f"the column {name!r} shows that this is a log of single people's searches: {_USE_CLICKS}"
    # Search Console's `position` is the site's place among the results, and says nothing of popularity.
    if (name := named(header, "impressions event_count")) and "rank" not in chosen:
        return f"these are a site's search totals: use `import clicks` with --column {shlex.quote(f'count={name}')}"
    return None


def _has_single_searches(rows: pa.Table) -> bool:
    """The queries of a list share the time at which it was seen, whereas searches come at any second."""
    if len(rows) < _ENOUGH_ROWS or any(rows[name].null_count < len(rows) for name in ("rank", "volume")):
        return False
    times = rows["observed_at"]
    return len(pc.unique(times.filter(pc.not_equal(pc.second(times), 0)))) > len(rows) / 2
