"""Trying settings on a stream's stored inputs. Nothing is written."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from eventdetect.clicks import monthly
from eventdetect.collection import slots
from eventdetect.errors import EventDetectError
from eventdetect.news import batches
from eventdetect.news.online import detector, measures
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.progress import Progress, silent
from eventdetect.slots import first_of, last_of, number
from eventdetect.tuning import evaluate
from eventdetect.tuning.evaluation import Mention
from eventdetect.workspace import Stream

PERCENTILES = (10, 25, 50, 75, 90)
FULLEST = 75  # The paper studied full profiles only. Few are, so take those from this percentile of size.


@dataclass(frozen=True)
class Distribution:
    """The `PERCENTILES` of the paper's two measures over a stream's fullest profiles."""

    profiles: int
    least_documents: int
    cohesiveness: list[float]
    span_hours: list[float]


def distribution(stream: Stream, first: date | None, last: date | None, progress: Progress = silent) -> Distribution:
    """The paper set `h_min` and `t_max_hours` near the medians (section 6.2). Give a stream with a paper's preset."""
    measured = [
        (profiles.matches.sizes, measures.cohesiveness(profiles), measures.time_span(profiles))
        for batch in _batches(stream, first, last, progress)
        for profiles in detector.build_profiles(batch)
    ]
    sizes, cohesiveness, span = np.hstack(measured) if measured else np.zeros((3, 0))
    if not (sizes > 1).any():
        raise EventDetectError("no query in those days matches two documents")
    least = int(np.percentile(sizes[sizes > 1], FULLEST))
    fullest = sizes >= least
    spread = (np.percentile(measure[fullest], PERCENTILES).tolist() for measure in (cohesiveness, span))
    return Distribution(int(fullest.sum()), least, *spread)


def trial(
    stream: Stream, kind: evaluate.Kind, first: date | None, last: date | None, progress: Progress = silent
) -> list[Mention]:
    """The queries of the events that the stream's settings would give."""
    if kind == "clicks":
        return [
            evaluate.search(event.id, query.query, event.first_day, event.last_day, query.users)
            for event in monthly.preview(stream, progress)
            if (first or date.min) <= event.peak_day <= (last or date.max)
            for query in event.queries
        ]
    live = LiveEvents([], stream.settings.news)
    for batch in _batches(stream, first, last, progress):
        detector.detect(batch, live)
    return evaluate.sightings_of(live.changed.values())


def _batches(stream: Stream, first: date | None, last: date | None, progress: Progress) -> Iterator[detector.Batch]:
    with stream.database.read() as connection:
        if not (stored := slots.with_queries(connection, stream.name)):
            raise EventDetectError(f"stream {stream.name} has no queries: import or collect some first")
    start = max(stored.first, first_of(first)) if first else stored.first
    end = min(stored.last, last_of(last)) if last else stored.last
    return batches.each(stream, range(number(start), number(end) + 1), progress)
