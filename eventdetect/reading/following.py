"""Following a story: the events that are told in the same words as a given one.

In its own stream they are the story's earlier and later turns. In another stream, on the same days, they are the same
happening. Nothing is stored, so the links are the same in whatever order the streams were run.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from math import hypot, log, log1p, sqrt
from typing import Any, NamedTuple

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.tables.click_events import click_event_queries, click_events
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import event_keywords, event_queries, events, streams
from eventdetect.store.tables.search import event_terms

Words = dict[str, float]  # Terms and their weights, as a vector of unit length.


class Told(NamedTuple):
    words: Words  # What people searched for and what the headlines said, in equal parts.
    unreported: set[str]  # Those of a news event's words that are in its queries alone.


class Link(NamedTuple):
    """The little in which the two kinds of link differ."""

    too_few: int  # So many words in common are no link, however heavy: the rest must add `BEYOND` to the cosine.
    letters: int | None  # How many of a term's letters the quick first test looks for, if not all.


# "Boris Johnson" alone is a person, not a story.
SAME_STORY = Link(too_few=2, letters=None)
# The days are evidence too, but "police" alone is anything. Another language's stemmer may have cut a word shorter.
SAME_HAPPENING = Link(too_few=1, letters=3)
LEAST_COSINE, BEYOND = 0.3, 0.015
LEAST_EVIDENCE = 6.5  # See `_evidence`.
TELLING_WORDS = 5  # Big events share many slight words by chance, so only the heaviest are evidence.
UNSEEN_EVENTS = 5000  # Added to a stream's own, or no word could be rare in its first days.
DOUBT = 2  # The evidence that a pause costs, times the logarithm of its days.
WELL_REPORTED = 20  # So many articles tell what an event was about, and a pause casts no doubt on that.
RECURRING, RECURRING_PACE = {"sport", "weather"}, 3  # In these sections a day counts as so many.
MARGIN = timedelta(days=1)  # Events so far apart still count as on the same days.
LONGEST_HEAD_START = timedelta(days=30)  # News events that began longer ago are not looked through.
MAIN_WORDS = 3  # An event is compared with those that have one of its main words in their queries or main headline.
TESTED_WORDS = 20  # A big event has hundreds, and SQLite takes only so many conditions.


@dataclass(frozen=True)
class Related:
    """Rows of all_events in order of time, each with its `size` and its `timing` beside the given event, in words."""

    earlier: list[Row]
    later: list[Row]
    elsewhere: list[Row]


def related(connection: sa.Connection, event: Row) -> Related:
    """The event is a row of all_events."""
    c = event_terms.c
    beside = (c.stream == event["stream"]) & (c.kind == event["kind"])
    language = connection.scalar(sa.select(c.language).where(c.event_id == event["event_id"])) or "en"
    told = _told(connection, {event["event_id"]: event["kind"]}, language)[event["event_id"]]
    words = told.words

    def linked(where: sa.ColumnElement[bool], link: Link) -> list[Row]:
        likely = sa.select(c.event_id, c.kind).where(where, _may_reach(words, link))
        others = _told(connection, {row.event_id: row.kind for row in connection.execute(likely)}, language)
        shared = {id: _in_common(told, other, link) for id, other in others.items() if id != event["event_id"]}
        own, rows = _described(connection, event, {id for id in shared if sum(shared[id].values()) >= LEAST_COSINE})
        named = _named_by_a_click_event(own, rows, shared, language) if link is SAME_HAPPENING else set()
        rows = [row for row in rows if row["event_id"] in named or _goes_beyond_a_name(shared[row["event_id"]], link)]
        telling = {term for row in rows for term in _heaviest(shared[row["event_id"]], TELLING_WORDS)}
        rarity = _rarity(connection, beside, telling)
        weighed = (row | {"evidence": _evidence(shared[row["event_id"]], rarity) - _doubt(own, row)} for row in rows)
        return [row for row in weighed if row["evidence"] >= LEAST_EVIDENCE or row["event_id"] in named]

    indexed = sa.func.string_to_array(c.mentions, " ").bool_op("&&")(_heaviest(words, MAIN_WORDS))
    # Postgres finds the same rows sooner by its index of terms.
    story = linked(beside & indexed if connection.dialect.name == "postgresql" and words else beside, SAME_STORY)
    echoes = linked(c.event_id.in_(_on_the_same_days(event)), SAME_HAPPENING)
    closest = {(row["stream"], row["kind"]): row for row in sorted(echoes, key=lambda row: row["evidence"])}
    return Related(
        earlier=[row for row in story if row["is_earlier"]],
        later=[row for row in story if not row["is_earlier"]],
        elsewhere=[row for row in echoes if row in closest.values()],
    )


def _in_common(one: Told, other: Told, link: Link) -> Words:
    """What each word adds to the cosine."""
    terms = one.words.keys() & other.words.keys()
    if link is SAME_STORY:  # People type the same query again for other news, so a headline must bear it out.
        terms -= one.unreported & other.unreported
    return {term: one.words[term] * other.words[term] for term in sorted(terms)}


def _goes_beyond_a_name(shared: Words, link: Link) -> bool:
    return sum(sorted(shared.values(), reverse=True)[link.too_few :]) >= BEYOND


def _named_by_a_click_event(own: Row, rows: list[Row], shared: dict[str, Words], language: str) -> set[str]:
    """A click event has no headlines, and may be a single word. So it is enough to share the whole of its label."""
    from eventdetect.text import analyser

    labels = [(row["event_id"], one["label"]) for row in rows for one in (own, row) if one["kind"] == "clicks"]
    analysed = analyser(language).terms([label for _, label in labels]).to_pylist() if labels else []
    wanted = (set(terms) - analyser(language).stop_terms for terms in analysed)
    return {id for (id, _), terms in zip(labels, wanted, strict=True) if terms and terms <= shared[id].keys()}


def _evidence(shared: Words, rarity: Words) -> float:
    """Each word's rarity times its weight in the two events, added up."""
    return sum(rarity[term] * sqrt(shared[term]) for term in _heaviest(shared, TELLING_WORDS))


def _rarity(connection: sa.Connection, stream: sa.ColumnElement[bool], terms: set[str]) -> Words:
    """For each term, the logarithm of how many of a stream's events there are for each that is about it."""
    if not terms:
        return {}
    about = (sa.func.count().filter(event_terms.c.subject.like(f"% {term} %")) for term in terms)
    total, *counts = connection.execute(sa.select(sa.func.count(), *about).where(stream)).one()
    return {term: log((total + UNSEEN_EVENTS) / (count + 1)) for term, count in zip(terms, counts, strict=True)}


def _doubt(one: Row, other: Row) -> float:
    """The longer the pause between two events, the likelier that their words came round again for another reason."""
    pause = max((max(one["first_day"], other["first_day"]) - min(one["last_day"], other["last_day"])).days, 0)
    if {one["section"], other["section"]} & RECURRING:
        return DOUBT * log1p(pause * RECURRING_PACE)
    return 0 if min(one["articles"], other["articles"]) >= WELL_REPORTED else DOUBT * log1p(pause)


def _told(connection: sa.Connection, kinds: dict[str, str], language: str) -> dict[str, Told]:
    """For the events with these ids and kinds."""
    news, clicks = ([id for id in kinds if kinds[id] == kind] for kind in ("news", "clicks"))
    searched = _weighed(connection, event_queries.c.query, event_queries.c.sightings, news, language)
    reported = _weighed(connection, event_keywords.c.keyword, event_keywords.c.weight, news, language)
    typed = _weighed(connection, click_event_queries.c.query, click_event_queries.c.users, clicks, language)
    told = {id: Told(_unit(_sum(searched[id], reported[id])), searched[id].keys() - reported[id].keys()) for id in news}
    return told | {id: Told(typed[id], set()) for id in clicks}


def _weighed(
    connection: sa.Connection, text: sa.Column[str], weight: sa.Column[Any], ids: list[str], language: str
) -> dict[str, Words]:
    """Each event's words in a column of text, as another column weighs them."""
    from eventdetect.text import analyser

    owner = text.table.c.event_id
    chosen = sa.select(owner, text, weight).where(among(owner, ids))
    rows: list[tuple[Any, ...]] = sorted(map(tuple, connection.execute(chosen)))
    analysed = analyser(language).terms([row[1] for row in rows]).to_pylist() if rows else []
    found: dict[str, Words] = {id: defaultdict(float) for id in ids}
    for (id, _, amount), terms in zip(rows, analysed, strict=True):
        for term in set(terms) - analyser(language).stop_terms:
            found[id][term] += amount
    return {id: _unit(words) for id, words in found.items()}


def _sum(one: Words, other: Words) -> Words:
    return {term: one.get(term, 0) + other.get(term, 0) for term in one | other}


def _unit(words: Words) -> Words:
    length = hypot(*sorted(words.values()))
    return {term: weight / length for term, weight in words.items() if weight}


def _may_reach(words: Words, link: Link) -> sa.ColumnElement[bool]:
    """A quick first test. A cosine is at most the length of the part of one vector that the other shares."""

    def has(column: sa.Column[str], term: str) -> sa.ColumnElement[bool]:
        # Terms hold nothing that needs escaping.
        return column.like(f"% {term[: link.letters]}%" if link.letters else f"% {term} %")

    c = event_terms.c
    about = sa.or_(sa.false(), *(has(c.subject, term) for term in _heaviest(words, MAIN_WORDS)))
    lacking = (sa.case((has(c.mentions, term), 0), else_=words[term] ** 2) for term in _heaviest(words, TESTED_WORDS))
    return about & (sum(lacking, sa.literal(0)) <= 1 - LEAST_COSINE**2)


def _heaviest(words: Words, number: int) -> list[str]:
    return sorted(words, key=lambda term: (-words[term], term))[:number]


def _on_the_same_days(event: Row) -> sa.CompoundSelect[tuple[str]]:
    """The ids of the other streams' events, and of the own stream's of the other kind."""
    first, last = event["first_day"] - MARGIN, event["last_day"] + MARGIN
    start, end = datetime.combine(first, time.min, UTC), datetime.combine(last, time.max, UTC)
    news, clicks = events.c, click_events.c
    during = {
        "news": sa.select(news.id).where(
            news.stream.in_(sa.select(streams.c.stream)),  # The index of times begins with the stream.
            news.first_slot.between(start - LONGEST_HEAD_START, end),
            news.last_slot >= start,
        ),
        "clicks": sa.select(clicks.id).where(clicks.last_day >= first, clicks.first_day <= last),
    }
    own_stream = (news if event["kind"] == "news" else clicks).stream
    during[event["kind"]] = during[event["kind"]].where(own_stream != event["stream"])
    return sa.union_all(*during.values())


def _described(connection: sa.Connection, event: Row, ids: set[str]) -> tuple[Row, list[Row]]:
    """The event with its number of `articles`, and the others with all that `Related` holds."""
    own_id = event["event_id"]

    def by_id(column: sa.Column[Any]) -> dict[str, Any]:
        chosen = sa.select(column.table.c.id, column).where(among(column.table.c.id, {own_id, *ids}))
        return {row.id: row[1] for row in connection.execute(chosen)}

    began, counted = by_id(events.c.first_slot), by_id(click_events.c.counted)
    articles = by_id(events.c.documents)
    rows = reports.read(connection, "all_events", Scope(events=sorted(ids)))
    for row in rows:
        id = row["event_id"]
        # Click events are timed by the day.
        gap = began[id] - began[own_id] if id in began and own_id in began else row["first_day"] - event["first_day"]
        row["gap"], row["is_earlier"] = gap, (gap, id) < (timedelta(0), own_id)
        row["timing"], row["size"], row["articles"] = _timing(gap), _size(row, counted.get(id)), articles.get(id, 0)
    return event | {"articles": articles.get(own_id, 0)}, sorted(rows, key=lambda row: (row["gap"], row["event_id"]))


def _timing(gap: timedelta) -> str:
    if not gap:
        return "at the same time"
    length = "1 day" if abs(gap) == timedelta(days=1) else wording.duration(abs(gap).total_seconds())
    return f"{length} {'later' if gap > timedelta(0) else 'earlier'}"


def _size(row: Row, counted: str | None) -> str:
    if row["searches"]:
        return f"{wording.searches(row['searches'])} searches"
    return f"{row['interest']:,} {counted}" if counted else wording.count(row["interest"], "sighting")
