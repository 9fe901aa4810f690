"""Keeping the record of requests from growing without end."""

import sqlalchemy as sa

from eventdetect.slots import PER_DAY
from eventdetect.store.tables.collection import polls, searches, sources
from eventdetect.store.tables.inputs import slots

POLLED_SLOTS_KEPT = 30 * PER_DAY  # Counted in slots that have polls, so that a wrong clock deletes nothing.
REPLIES_KEPT = 100


def prune_polls(connection: sa.Connection, stream: str) -> None:
    """Hold `inputs.lock`. A slot keeps what its polls showed, in its reason."""
    # A source of history has one poll for a slot, made after its end. That row keeps it from being fetched again.
    live = (polls.c.stream == stream) & (polls.c.polled_at < polls.c.slot)
    settled = sa.select(slots.c.slot).where(
        slots.c.stream == stream,
        slots.c.status.in_(("complete", "partial", "missing")),
        sa.exists().where(live, polls.c.slot == slots.c.slot),
    )
    if last := connection.scalar(settled.order_by(slots.c.slot.desc()).offset(POLLED_SLOTS_KEPT).limit(1)):
        connection.execute(polls.delete().where(live, polls.c.slot <= last))
        connection.execute(sources.update().filter_by(stream=stream).values(pruned_until=last))


def prune_replies(connection: sa.Connection, stream: str) -> None:
    """Those that were kept because they could not be read."""
    with_reply = (searches.c.stream == stream) & searches.c.body.is_not(None)
    newest = sa.select(searches.c.slot, searches.c.source, searches.c.query).where(with_reply)
    newest = newest.order_by(searches.c.searched_at.desc()).limit(REPLIES_KEPT)
    older = sa.tuple_(*newest.selected_columns).not_in(newest.correlate(None))
    connection.execute(searches.update().where(with_reply, older).values(body=None))
