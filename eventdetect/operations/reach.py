"""Which slots a stream could have input for.

A stream's slots are one unbroken range, so one run far from its data would record all the time between as missing.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from eventdetect.collection import records, slots, work
from eventdetect.collection.asking import Asker, Clock
from eventdetect.collection.collect import CATCH_UP
from eventdetect.collection.slots import Extent
from eventdetect.slots import SLOT, between, last_ended, slot_of
from eventdetect.sources import HistorySource, LiveSource
from eventdetect.sources.credentials import Credentials
from eventdetect.workspace import Stream

LONGEST_TURN = timedelta(days=31)  # A source with history is taken to list queries at least this often.


@dataclass(frozen=True)
class Reach:
    stored: list[Extent]  # Of the queries in the database, and of the sources that say what they hold.
    expected: list[Extent]  # What has been asked for already, and what polling or importing will still bring.
    open_ended: list[HistorySource]  # Those that do not say what they hold, such as Wikipedia.

    @classmethod
    def of(cls, stream: Stream, clock: Clock, credentials: Credentials) -> "Reach":
        latest = last_ended(clock())
        with stream.database.read() as connection:
            queries, requested = slots.with_queries(connection, stream.name), slots.requested(connection, stream.name)
            health = records.health(connection, stream.name)
        stored, open_ended = [queries] if queries else [], []
        for source in work.sources_of(stream, HistorySource):
            if held := source.extent(Asker(stream, source, credentials, clock).context):
                stored.append(Extent(*held))
            elif not source.private:  # A click log with no extent is empty.
                open_ended.append(source)
        polled = [
            Extent(slot_of(health[source.name].first_asked_at), latest)
            for source in work.query_sources(stream)
            if isinstance(source, LiveSource) and source.name in health
        ]
        still_fed = [Extent(extent.last, latest) for extent in stored if latest - extent.last < CATCH_UP]
        return cls(stored, [*polled, *still_fed, *([requested] if requested else [])], open_ended)

    def within(self, first: datetime, last: datetime) -> Extent | None:
        """The first and the last of these slots that could have input, if any could."""
        extents = [*self.stored, *self.expected]
        for source in self.open_ended:
            if due := next(filter(source.is_due, between(first - LONGEST_TURN, last)), None):
                extents.append(Extent(due, last))
        shared = [(max(first, extent.first), min(last, extent.last)) for extent in extents]
        ends = [end for start, stop in shared if start <= stop for end in (start, stop)]
        return Extent(min(ends), max(ends)) if ends else None

    def __str__(self) -> str:
        """What there is, as the cause of a refusal."""
        if not self.stored:
            return "its sources hold nothing for that time" if self.open_ended else "it has no queries yet"
        first, last = min(extent.first for extent in self.stored), max(extent.last for extent in self.stored)
        return f"its queries run from {first - SLOT:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
