"""Judging each slot from the record: complete, partial or missing, and why."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

import sqlalchemy as sa

from eventdetect.collection import records, slots, work
from eventdetect.slots import SLOT, between
from eventdetect.sources import HistorySource, LiveSource, SearchSource, Source
from eventdetect.workspace import Stream

DEADLINE = timedelta(hours=1)  # How long the cursor waits for a slot that is being collected.
ENOUGH_TO_JUDGE = 20  # An engine that finds nothing for this many popular queries is not working.


class Fault(NamedTuple):
    """What one source left undone in one slot."""

    slot: datetime
    text: str
    pending: bool = False  # Nobody has tried yet.


def settle(
    connection: sa.Connection,
    stream: Stream,
    first: datetime,
    last: datetime,
    now: datetime,
    claim_from: datetime | None = None,
) -> None:
    """Give each slot its status. Hold `inputs.lock`.

    A slot with requests still to be made is `collecting` until its deadline. Those from `claim_from` on get a new one.
    """
    sources = work.sources_of(stream, Source)
    if not sources:
        return
    health = records.health(connection, stream.name)
    rows = [row for row in slots.read(connection, stream.name, first, last) if row.status != slots.OPEN]
    faults: dict[datetime, list[tuple[Source, Fault]]] = defaultdict(list)
    for source, fault in _faults(connection, stream, sources, health, rows):
        faults[fault.slot].append((source, fault))
    listed = records.slots_with_queries(connection, stream.name, first, last)
    has_history = any(isinstance(source, HistorySource) for source in sources)
    changes = {}
    for row in rows:
        found, deadline = faults[row.slot], None
        reason = "; ".join(f"{source.name}: {fault.text}" for source, fault in found) or None
        if any(fault.pending for _, fault in found):
            if claim_from and row.slot >= claim_from:
                deadline = now + DEADLINE
            elif row.deadline and row.deadline > now:
                deadline = row.deadline
        if deadline:
            status, reason = "collecting", None
        elif row.slot not in listed and any(source.gives == "queries" for source, _ in found):
            status = "missing"
        elif row.slot not in listed and not has_history:
            status, reason = "missing", slots.NOT_COLLECTED
        else:
            at_fault = {source.name for source, _ in found}
            has_documents = any(_gave_documents(s, row.slot, health) for s in sources if s.name not in at_fault)
            status = "complete" if all(source.optional and has_documents for source, _ in found) else "partial"
        if (status, reason, deadline) != (row.status, row.reason, row.deadline):
            changes[row.slot] = {"status": status, "reason": reason, "deadline": deadline}
    slots.update(connection, stream.name, changes)


def _gave_documents(source: Source, slot: datetime, health: Mapping[str, records.Row]) -> bool:
    """Of a source that is not at fault."""
    if isinstance(source, LiveSource) and not (source.name in health and slot > health[source.name].first_asked_at):
        return False
    return source.gives != "queries" or source.has_headlines


def _faults(
    connection: sa.Connection,
    stream: Stream,
    sources: Sequence[Source],
    health: Mapping[str, records.Row],
    rows: Sequence[records.Row],
) -> Iterator[tuple[Source, Fault]]:
    if not rows:
        return
    first, last = rows[0].slot, rows[-1].slot
    polls: dict[tuple[str, datetime], list[records.Row]] = defaultdict(list)
    for poll in records.polls_between(connection, stream.name, [source.name for source in sources], first, last):
        polls[poll.source, poll.slot].append(poll)
    for source in sources:
        faults: Iterator[Fault | None] = iter(())
        if isinstance(source, SearchSource):
            faults = _search_faults(connection, stream, source, first, last)
        elif isinstance(source, HistorySource):
            due = filter(source.is_due, between(first, last))
            faults = (_history_fault(slot, polls[source.name, slot]) for slot in due)
        elif isinstance(source, LiveSource) and source.name in health:
            since = health[source.name].first_asked_at  # It owes nothing for the time before it was added.
            pruned_until = health[source.name].pruned_until or since
            faults = (
                _live_fault(source, row.slot, polls[source.name, row.slot], since)
                if row.slot > pruned_until
                else _fault_on_record(source, row)
                for row in rows
                if row.slot > since
            )
        yield from ((source, fault) for fault in faults if fault)


def _fault_on_record(source: LiveSource, row: records.Row) -> Fault | None:
    """Once a slot's polls have been pruned, its reason is all that is left of them."""
    told = re.search(rf"(?:^|; ){re.escape(source.name)}: (.*?)(?=; [\w.:-]+: |$)", row.reason or "")
    return Fault(row.slot, told[1]) if told else None


def _live_fault(source: LiveSource, slot: datetime, polls: list[records.Row], since: datetime) -> Fault | None:
    """One failed poll loses nothing if its neighbours were answered. A long silence does."""
    answers = [poll.polled_at for poll in polls if poll.status == "ok"]
    errors = [poll.message for poll in polls if poll.status != "ok"]
    if not answers:
        return Fault(slot, errors[-1] if errors else "not polled")
    gap = max(later - earlier for earlier, later in pairwise([max(slot - SLOT, since), *answers, slot]))
    minutes = gap // timedelta(minutes=1)
    if minutes <= source.max_gap_minutes:
        return None
    return Fault(slot, f"no answer for {minutes} minutes ({errors[-1] if errors else 'not polled'})")


def _history_fault(slot: datetime, polls: list[records.Row]) -> Fault | None:
    if not polls:
        return Fault(slot, "not fetched", pending=True)
    return None if any(poll.status == "ok" for poll in polls) else Fault(slot, polls[-1].message)


def _search_faults(
    connection: sa.Connection, stream: Stream, source: SearchSource, first: datetime, last: datetime
) -> Iterator[Fault]:
    searches = records.searches_between(connection, stream.name, source.name, first, last)
    tried = {(row.slot, row.query): row for row in searches}
    for slot, keys in work.searchable(connection, stream, source, first, last).items():
        rows = [tried.get((slot, key)) for key in keys]
        missed = [
            row.message if row else "not fetched" for row in rows if not row or row.status not in records.FLAWLESS
        ]
        counts = [row.items for row in rows if row and row.status == "ok"]
        if missed:
            why = Counter(missed).most_common(1)[0][0]
            yield Fault(slot, f"missed {len(missed)} of {len(rows)} queries ({why})", pending=None in rows)
        elif len(counts) >= ENOUGH_TO_JUDGE and not any(counts):
            yield Fault(slot, f"found nothing for any of {len(counts)} queries: try `eventdetect sources check`")
        elif len(rows) >= ENOUGH_TO_JUDGE and not counts:
            yield Fault(slot, f"rejected all {len(rows)} queries: try `eventdetect sources check`")
