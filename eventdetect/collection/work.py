"""What a stream's sources have yet to be asked. It is read from the database, so any job resumes any other."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

import sqlalchemy as sa

from eventdetect import sources
from eventdetect.collection import records
from eventdetect.queries import query_key
from eventdetect.slots import EPOCH, SLOT, between
from eventdetect.sources import HistorySource, SearchSource, Source
from eventdetect.workspace import Stream

S = TypeVar("S", bound=Source)

RECENTLY = timedelta(days=1)  # A query that was searched this recently gives way to others.
BELIEVED_AFTER = 3  # Doubtful answers, such as empty ones, in a row.

Search = tuple[datetime, str]


def sources_of(stream: Stream, kind: type[S]) -> list[S]:
    return [source for source in sources.configured(stream.settings) if isinstance(source, kind)]


def query_sources(stream: Stream) -> list[Source]:
    return [source for source in sources.configured(stream.settings) if source.gives == "queries"]


@dataclass(frozen=True)
class Period:
    """The slots that a job works on."""

    first: datetime
    last: datetime
    catching_up: bool = False  # True on a schedule, and false in a backfill.

    def may_retry(self, slot: datetime, tried_at: datetime) -> bool:
        """On a schedule, an earlier slot is tried again once in three hours, and not by every run."""
        return not self.catching_up or slot == self.last or tried_at < self.last


def unlisted(
    connection: sa.Connection, stream: Stream, source: HistorySource, period: Period, redo: bool
) -> list[datetime]:
    """The slots whose queries are still to be fetched. `redo` reads a click log again, as files may have come late."""
    if redo and source.private:
        return list(filter(source.is_due, between(period.first, period.last)))
    polls = records.polls_between(connection, stream.name, [source.name], period.first, period.last)
    done = {poll.slot for poll in polls if poll.status == "ok" or not period.may_retry(poll.slot, poll.polled_at)}
    return [slot for slot in between(period.first, period.last) if source.is_due(slot) and slot not in done]


def searchable(
    connection: sa.Connection, stream: Stream, source: SearchSource, first: datetime, last: datetime
) -> dict[datetime, dict[str, str]]:
    """Each slot's queries that the source may be told, from key to spelling, the most popular first."""
    public = [other.name for other in query_sources(stream) if not other.private]
    rows = records.queries_between(connection, stream.name, first, last, None if source.private_queries else public)
    ignored = stream.settings.ignored_pattern()
    wanted: dict[datetime, dict[str, str]] = defaultdict(dict)
    # By volume first: a rank is only a place among the few trends of one poll.
    for row in sorted(rows, key=lambda row: (row.slot, -(row.volume or 0), row.rank is None, row.rank, row.query)):
        key = query_key(row.query)
        if not (ignored and re.fullmatch(ignored, key)):
            wanted[row.slot].setdefault(key, row.query)
    return dict(wanted)


@dataclass
class Searches:
    """The queries that a search source has not answered, by what is to become of them."""

    to_send: list[Search] = field(default_factory=list)
    over_budget: list[Search] = field(default_factory=list)
    too_old: list[Search] = field(default_factory=list)


def unsearched(
    connection: sa.Connection, stream: Stream, source: SearchSource, period: Period, now: datetime
) -> Searches:
    """Share out each slot's budget of searches among its queries that have no answer yet."""
    tried: dict[datetime, dict[str, records.Row]] = defaultdict(dict)
    for row in records.searches_between(connection, stream.name, source.name, period.first - RECENTLY, period.last):
        tried[row.slot][row.query] = row
    wanted = searchable(connection, stream, source, period.first, period.last)
    work = Searches()
    turns: dict[Search, tuple[bool, bool, int]] = {}
    searched: dict[str, datetime] = {}
    for slot in sorted(tried.keys() | wanted.keys()):
        rows, spellings = tried[slot], wanted.get(slot, {})
        answered = {key for key, row in rows.items() if row.status in records.ANSWERED}
        left = [key for key in spellings if key not in answered]
        # New queries first, then those that have waited longest. The sort is stable, so popularity breaks ties.
        left.sort(key=lambda key: max(searched.get(key, EPOCH), slot - RECENTLY))
        reachable = slot > source.earliest(now)
        room = max(source.max_searches - len(answered), 0) if reachable else 0
        doubted = [key for key in spellings if reachable and key in answered and _is_in_doubt(rows[key], now)]
        for place, key in enumerate(left[:room] + doubted, len(answered)):
            if key not in rows or period.may_retry(slot, rows[key].searched_at):
                # A few queries that always fail must not keep the others from their turn. But a host that sheds load
                # refuses whatever it is asked, and its few answers should go to the biggest queries of each slot.
                can_wait = key in answered or (key in rows and rows[key].status != "skipped" and not source.sheds_load)
                is_late = period.catching_up and slot != period.last  # The cursor is waiting for the last.
                turns[slot, spellings[key]] = can_wait, is_late, place if source.sheds_load else 0
        missed = work.over_budget if reachable else work.too_old
        missed += [(slot, spellings[key]) for key in left[room:] if key not in rows]
        searched |= dict.fromkeys([*answered, *left[:room]], slot)
    work.to_send = sorted(turns, key=turns.__getitem__)
    return work


def _is_in_doubt(search: records.Row, now: datetime) -> bool:
    """The second try is for the next job, and the third comes hours later."""
    if not search.doubts or search.doubts >= BELIEVED_AFTER:
        return False
    return bool(search.doubts == 1 or now - search.searched_at >= SLOT)
