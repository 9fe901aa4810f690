"""Editors' corrections, written into the events' own rows so that every view shows them.

The rows that the detector wrote are kept aside. `lift` puts them back before it writes again, and `apply` follows.
"""

from collections.abc import Collection
from datetime import datetime

import msgspec
import sqlalchemy as sa

from eventdetect.store import aliases, event_rows
from eventdetect.store.event_rows import EVENTS, Kind, Row, Rows
from eventdetect.store.tables import metadata, records
from eventdetect.store.tables.columns import Moment, among
from eventdetect.store.tables.records import corrections, uncorrected
from eventdetect.store.upsert import upsert


class Outcome(msgspec.Struct):
    """What the corrections of one event add up to."""

    members: list[str]  # The event, then those merged into it.
    label: str | None = None
    is_hidden: bool = False


Outcomes = dict[str, Outcome]  # By the id that remains.


def lift(connection: sa.Connection, stream: str, kind: Kind, since: datetime | None = None) -> Outcomes:
    """Put back the detector's own rows, for the events that lasted until `since` or for all."""
    c = uncorrected.c
    return _lift(connection, kind, (c.stream == stream) & (c.kind == kind) & (c.last_slot >= since if since else True))


def _lift(connection: sa.Connection, kind: Kind, chosen: sa.ColumnElement[bool]) -> Outcomes:
    if not (kept := connection.execute(uncorrected.select().where(chosen)).all()):
        return {}
    connection.execute(uncorrected.delete().where(chosen))
    outcomes = {row.event_id: msgspec.convert(row.outcome, Outcome) for row in kept}
    event_rows.take(connection, kind, outcomes)
    aliases.record(connection, {}, standing=[id for outcome in outcomes.values() for id in outcome.members])
    _store(connection, [_decoded(row.originals) for row in kept])
    return outcomes


def apply(connection: sa.Connection, stream: str, kind: Kind) -> Outcomes:
    """Carry out the corrections that are not in the events' rows yet."""
    outcomes, applied = _outcomes(connection, stream, kind)
    pending = {id: outcome for id, outcome in outcomes.items() if not applied.issuperset(outcome.members)}
    # An event that has come back may be tied to one whose corrections were left in place.
    if tied := [id for outcome in pending.values() for id in outcome.members if id in applied]:
        _lift(connection, kind, among(uncorrected.c.event_id, tied))
        return apply(connection, stream, kind)
    taken = event_rows.take(connection, kind, [id for outcome in pending.values() for id in outcome.members])
    corrected, kept = [], []
    for id, outcome in pending.items():
        originals = {table: [row for member in outcome.members for row in taken[member][table]] for table in taken[id]}
        corrected.append(_corrected(kind, originals, outcome))
        last_slot = max(event["last_slot"] for event in originals["events"]) if kind == "news" else None
        held = msgspec.to_builtins({"outcome": outcome, "originals": originals})
        kept.append({"event_id": id, "stream": stream, "kind": kind, "last_slot": last_slot} | held)
    _store(connection, corrected)
    upsert(connection, uncorrected, kept)
    # Not `aliases.record`, which would also redirect the members' own aliases, past undoing.
    merges = [{"id": member, "event_id": id} for id, outcome in pending.items() for member in outcome.members[1:]]
    upsert(connection, records.aliases, merges)
    return pending


def made(connection: sa.Connection, stream: str, kind: Kind | None = None) -> list[Row]:
    """A stream's corrections in order. `event` and `into` are the events that their ids lead to today."""
    chosen = corrections.select().where(
        corrections.c.stream == stream, corrections.c.kind == kind if kind else sa.true()
    )
    rows = connection.execute(chosen.order_by(corrections.c.sequence)).all()
    into = {row.sequence: row.value if row.action == "merge" else row.event_id for row in rows}
    today = aliases.resolve_all(connection, {*into.values(), *(row.event_id for row in rows)})
    return [row._asdict() | {"event": today[row.event_id], "into": today[into[row.sequence]]} for row in rows]


def drop_orphans(connection: sa.Connection, stream: str, kind: Kind) -> None:
    """Delete the corrections of events that are gone. Until then they wait, as a rebuild may bring an event back."""
    rows = made(connection, stream, kind)
    known = set.union(*_known(connection, kind, rows))
    orphans = [row["sequence"] for row in rows if not {row["event"], row["into"]} <= known]
    connection.execute(corrections.delete().where(among(corrections.c.sequence, orphans)))


def _known(connection: sa.Connection, kind: Kind, rows: list[Row]) -> tuple[set[str], set[str]]:
    """Of the events that these corrections name: those that are stored, and those already corrected."""
    ids = {row[name] for row in rows for name in ("event", "into")}
    applied = connection.scalars(sa.select(uncorrected.c.event_id).where(among(uncorrected.c.event_id, ids)))
    return event_rows.standing(connection, kind, ids), set(applied)


def _outcomes(connection: sa.Connection, stream: str, kind: Kind) -> tuple[Outcomes, set[str]]:
    """What all the corrections add up to, and the events in which they have been carried out."""
    rows = made(connection, stream, kind)
    standing, applied = _known(connection, kind, rows)
    outcome_of = {id: Outcome([id]) for id in standing | applied}
    for row in rows:
        outcome, target = outcome_of.get(row["event"]), outcome_of.get(row["into"])
        if not outcome or not target:
            continue
        if row["action"] == "rename":
            outcome.label = row["value"]
        elif row["action"] == "hide":
            outcome.is_hidden = True
        elif outcome is not target:
            target.members += outcome.members
            outcome_of |= dict.fromkeys(outcome.members, target)
    return {
        id: outcome for id, outcome in outcome_of.items() if outcome.members[0] == id and outcome != Outcome([id])
    }, applied


def _corrected(kind: Kind, rows: Rows, outcome: Outcome) -> Rows:
    if outcome.is_hidden:
        hidden = {"event_id": None, "verdict": "dropped", "reason": "hidden"}
        return {"profiles": [sighting | hidden for sighting in rows.get("profiles", ())]}
    if len(outcome.members) > 1:
        rows = event_rows.merged(kind, rows)
    table = EVENTS[kind]
    labels = {name: outcome.label for name in ("label", "given_label") if outcome.label and name in table.c}
    return rows | {table.name: [event | labels for event in rows[table.name]]}


def _store(connection: sa.Connection, events: Collection[Rows]) -> None:
    for name, table in metadata.tables.items():
        upsert(connection, table, [row for rows in events for row in rows.get(name, ())])


def _decoded(originals: Rows) -> Rows:
    """JSON has no times or days, so each value is given its column's type again."""

    def value(row: Row, column: sa.Column[object]) -> object:
        kind = datetime if isinstance(column.type, Moment) else column.type.python_type
        stored = row.get(column.name)
        return msgspec.convert(stored, kind) if isinstance(stored, str) else stored

    return {
        name: [{column.name: value(row, column) for column in metadata.tables[name].c} for row in rows]
        for name, rows in originals.items()
    }
