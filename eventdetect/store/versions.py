"""The change feed's record: which events changed, numbered in the order in which the changes commit."""

from collections.abc import Collection

import sqlalchemy as sa

from eventdetect.store import aliases, event_rows
from eventdetect.store.event_rows import Kind
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.records import event_versions, facts, uncorrected
from eventdetect.store.upsert import upsert

ENDED = ("merged", "removed")
_COUNTER = facts.c.name == "change cursor"


def latest(connection: sa.Connection) -> int:
    """The number of the last change in any stream."""
    return int(connection.scalar(sa.select(facts.c.value).where(_COUNTER)) or 0)


def reserve(connection: sa.Connection, count: int) -> range:
    """The next numbers. The counter's row stays locked until the commit, so no lower number can appear later."""
    raised = sa.cast(sa.cast(facts.c.value, sa.BigInteger) + count, sa.Text)
    connection.execute(facts.update().where(_COUNTER).values(value=raised))
    last = latest(connection)
    return range(last - count + 1, last + 1)


def record(connection: sa.Connection, stream: str, kind: Kind, ids: Collection[str]) -> None:
    """Note that these events were written or deleted."""
    if not ids:
        return
    sequences = reserve(connection, len(ids))
    known = connection.execute(event_versions.select().where(among(event_versions.c.event_id, ids)))
    before = {row.event_id: row for row in known}
    standing = event_rows.standing(connection, kind, ids)
    today = aliases.resolve_all(connection, set(ids) - standing)
    standing |= event_rows.standing(connection, kind, set(today.values()))
    rows = []
    # The ended come last, so that a consumer has met each successor by then.
    for id, sequence in zip(sorted(ids, key=lambda id: (id not in standing, id)), sequences, strict=True):
        stood = id in before and before[id].change not in ENDED
        if id in standing:
            change = "changed" if stood else "added"
        elif stood:
            change = "merged" if today[id] in standing else "removed"
        else:
            continue
        rows.append(
            {"event_id": id, "stream": stream, "kind": kind, "change": change, "sequence": sequence}
            | {"successor_id": today[id] if change == "merged" else None}
            | {"first_sequence": before[id].first_sequence if id in before else sequence}
        )
    upsert(connection, event_versions, rows)


def touch_all(connection: sa.Connection, stream: str, kind: Kind = "news") -> None:
    """Note that all a stream's events of a kind read differently: in another time zone, or with new page titles."""
    ids = sa.select(event_rows.EVENTS[kind].c.id).filter_by(stream=stream)
    record(connection, stream, kind, connection.scalars(ids).all())


def heads(connection: sa.Connection, kind: Kind) -> dict[str, int]:
    """For each stream, the number of its last change of a kind."""
    c = event_versions.c
    last = sa.select(c.stream, sa.func.max(c.sequence)).where(c.kind == kind).group_by(c.stream)
    return dict(connection.execute(last).all())


def ending(connection: sa.Connection, event_id: str) -> str | None:
    """What became of an id that names no stored event and has no successor. None if it never named one."""
    if stream := connection.scalar(sa.select(uncorrected.c.stream).filter_by(event_id=event_id)):
        undo = f"eventdetect edit undo {event_id}"
        return f"event {event_id} of stream {stream} was hidden by an editor: `{undo}` brings it back"
    if stream := connection.scalar(sa.select(event_versions.c.stream).filter_by(event_id=event_id)):
        why = "its input was forgotten, or later input or other settings showed it to be no event"
        return f"event {event_id} of stream {stream} was removed: {why}"
    return None
