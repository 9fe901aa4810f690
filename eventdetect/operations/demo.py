"""Both detectors on the synthetic samples."""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from eventdetect.clicks import monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection.import_polls import import_polls
from eventdetect.collection.importing import import_documents, import_queries
from eventdetect.news import detect
from eventdetect.progress import Progress, silent
from eventdetect.sample import clicks, news, polls
from eventdetect.slots import SLOT
from eventdetect.workspace import Stream

BUSIEST_DAY = date(2024, 3, 14)  # Both samples have events on it.


def run(stream: Stream, progress: Progress = silent) -> None:
    with TemporaryDirectory() as folder:
        queries, documents = news.write(Path(folder))
        import_queries(stream, [queries], progress=progress)
        import_documents(stream, [documents], progress=progress)
        import_polls(stream, [polls.write(Path(folder))], progress=progress)
        import_clicks(stream, [clicks.write(Path(folder))], progress=progress)
    detect.request(stream, news.FIRST + SLOT, polls.LAST)
    detect.detect(stream, progress=progress)
    monthly.run(stream, progress=progress)
