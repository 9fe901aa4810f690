"""Polling a live source. What it lists is soon gone, so the answer waits in a file while the database is busy."""

import uuid
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
from filelock import FileLock
from xxhash import xxh3_64_hexdigest

from eventdetect.collection import asking, inputs, recording, records
from eventdetect.collection.asking import Answer, Asker
from eventdetect.slots import slot_of
from eventdetect.sources import Found, LiveSource
from eventdetect.store.tables.collection import polls
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream


class _Poll(msgspec.Struct):
    source: str
    gives: str
    at: datetime
    answer: Answer
    validators: dict[str, str]
    memory: dict[str, str]
    digest: str | None
    changed_at: datetime | None


def pending_folder(stream: Stream) -> Path:
    return stream.home / "pending" / stream.name


def ask(asker: Asker[LiveSource]) -> Answer:
    """Writes nothing to the database: call `store_pending` afterwards."""
    source, context = asker.source, asker.context
    with asker.stream.database.read() as connection:
        before = records.health(connection, asker.stream.name).get(source.name)
    digest, changed_at = (before.digest, before.changed_at) if before else (None, None)
    if before:
        context.client.validators = before.validators or {}
        context.memory.update(before.memory or {})
    answer = asking.poll(asker)
    at = asker.clock()  # Read after the reply, which may have come in the next slot.
    validators = context.client.validators if answer.status == "ok" else {}  # A 304 must not confirm a bad reply.
    if answer.status in records.GAVE_ITEMS:
        listed = digest if answer.found.unchanged else _digest(answer.found)
        digest, changed_at = listed, min(changed_at, at) if changed_at and listed == digest else at
        if at - changed_at > timedelta(hours=source.max_unchanged_hours):
            answer = Answer("frozen", f"has listed nothing new since {changed_at:%Y-%m-%d %H:%M} UTC")
    poll = _Poll(source.name, source.gives, at, answer, validators, context.memory, digest, changed_at)
    folder = pending_folder(asker.stream)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{at:%Y%m%dT%H%M%S.%f}-{uuid.uuid4().hex}.draft"
    draft.write_bytes(msgspec.json.encode(poll))
    draft.rename(draft.with_suffix(".json"))
    return answer


def store_pending(stream: Stream) -> None:
    """Oldest first, with those of any run that was stopped while it waited."""
    with FileLock(stream.home / "locks" / f"pending-{stream.name}"):
        for path in sorted(pending_folder(stream).glob("*.json")):
            with suppress(msgspec.DecodeError):  # A power cut can leave an empty file.
                _store(stream, msgspec.json.decode(path.read_bytes(), type=_Poll))
            path.unlink()


def _store(stream: Stream, poll: _Poll) -> None:
    kept = {name: getattr(poll, name) for name in ("gives", "validators", "memory", "digest", "changed_at")}
    with stream.database.write(inputs.lock(stream.name)) as connection:
        recording.store_found(connection, stream.name, poll.source, [(poll.at, poll.answer.found)])
        records.note_health(
            connection, stream.name, poll.source, poll.at, poll.answer.status, poll.answer.message, **kept
        )
        row = recording.request_row(stream.name, poll.source, poll.answer, slot_of(poll.at))
        upsert(connection, polls, [row | {"polled_at": poll.at}])


def _digest(found: Found) -> str:
    """Without times and order, which a source that has stopped may still change in each reply."""
    listed = [(query.text, str(query.volume)) for query in found.queries]
    listed += [(document.url, document.title) for document in found.documents]
    return xxh3_64_hexdigest(msgspec.json.encode(sorted(listed)))
