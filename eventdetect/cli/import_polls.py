"""`eventdetect import polls`."""

from eventdetect.cli.common import StreamName, open_stream, progress_bar
from eventdetect.cli.import_ import Encoding, Files, Timezone, kinds, read_options, report
from eventdetect.wording import count


@kinds.command()
def polls(files: Files, timezone: Timezone = None, encoding: Encoding = None, stream: StreamName = "default") -> None:
    """Recorded polls of Google Trends, one a line, as JSON.

    Fields: observed_at, and trends, each with query, traffic and news (title, and optionally url).
    """
    from eventdetect.collection.import_polls import import_polls

    with progress_bar() as progress:
        done = import_polls(open_stream(stream), files, read_options(None, timezone, None, encoding), progress)
    report(done, f"{count(done.rows, 'poll')}, {count(done.stored, 'new sighting')}")
