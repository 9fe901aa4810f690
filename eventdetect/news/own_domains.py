"""Counting each sighting's documents from the stream's own sites. No event depends on it, so it needs no rebuild."""

from collections.abc import Sequence

import sqlalchemy as sa

from eventdetect.news import history
from eventdetect.store.revising import revising
from eventdetect.store.tables.news import profiles
from eventdetect.store.tables.records import facts
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream


def count(outlets: str, domains: Sequence[str]) -> int | None:
    """Outlets are a line apiece. None if the stream has no sites of its own."""
    if not domains:
        return None
    endings = tuple(f".{domain.lower().removeprefix('www.')}" for domain in domains)
    return sum(f".{outlet.lower()}".endswith(endings) for outlet in outlets.splitlines())


def recount(stream: Stream) -> None:
    """Bring the stored counts up to date, if the domains have changed."""
    fact, domains, c = f"own domains of {stream.name}", sorted(stream.settings.own_domains), profiles.c
    with stream.database.write(history.lock(stream.name)) as connection:
        if (connection.scalar(sa.select(facts.c.value).filter_by(name=fact)) or "").split() == domains:
            return
        upsert(connection, facts, [{"name": fact, "value": " ".join(domains)}])
        with revising(connection, stream.name, stream.settings.language, "news"):
            sightings = sa.select(c.slot, c.query_key, c.outlets, c.own_matches).filter_by(stream=stream.name)
            outdated = [
                {"when": slot, "key": key, "own_matches": now}
                for slot, key, outlets, before in connection.execute(sightings.where(c.outlets.is_not(None)))
                if (now := count(outlets, domains)) != before
            ]
            if outdated:
                one = (c.stream == stream.name, c.slot == sa.bindparam("when"), c.query_key == sa.bindparam("key"))
                connection.execute(profiles.update().where(*one), outdated)
