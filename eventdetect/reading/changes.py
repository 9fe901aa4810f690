"""The change feed: what a consumer must apply to hold what a full export would give."""

from collections.abc import Iterator

from eventdetect import formats
from eventdetect.errors import EventDetectError
from eventdetect.reading import exports, reports
from eventdetect.reading.exports import Kind
from eventdetect.store import versions
from eventdetect.workspace import Stream

BATCH_CHANGES = 5000  # Their events are held in memory together.


def since(stream: Stream, cursor: int = 0, kind: Kind | None = None) -> Iterator[formats.Record]:
    """The latest change of each event that has changed after a cursor, in order, from one snapshot."""
    c = reports.table("change_feed").c
    with stream.database.read() as connection:
        if cursor > (latest := versions.latest(connection)):
            raise EventDetectError(
                f"cursor {cursor} is past this database's last, {latest}: it came from another database, or this one"
                " was restored from a backup; empty your copy and start again without a cursor"
            )
        later = reports.select(connection, "change_feed", reports.Scope(stream.name)).where(
            c.kind.in_([kind] if kind else exports.READERS),
            c.sequence > cursor,
            c.change.not_in(versions.ENDED) | (c.first_sequence <= cursor),  # It came and went unseen.
        )
        for batch in connection.execute(later).mappings().partitions(BATCH_CHANGES):
            events = {
                event["id"]: event
                for name, read in exports.READERS.items()
                if (ids := [row["event_id"] for row in batch if row["kind"] == name])
                for event in read(connection, stream.name, reports.Scope(events=ids))
            }
            for row in batch:
                yield {
                    "cursor": row["sequence"],
                    "change": "added" if row["first_sequence"] > cursor else row["change"],
                    "kind": row["kind"],
                    "id": row["event_id"],
                    "successor": row["successor_id"],
                    "event": events.get(row["event_id"]),
                }
