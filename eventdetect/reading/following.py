"""Following a story: the events that are told in the same words as a given one.

In its own stream they are the story's earlier and later turns. In another stream, on the same days, they are the same
happening. Nothing is stored, so the links are the same in whatever order the streams were run.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from math import hypot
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


class Bar(NamedTuple):
    """How alike two events' words must be."""

    cosine: float
    letters: int | None  # How many of a term's letters the first test looks for, if not all.
    too_few: int  # So many words in common are no link, however heavy: the rest must add `BEYOND` to the cosine.


# "Boris Johnson" alone is a person, not a story.
SAME_STORY = Bar(cosine=0.4, letters=None, too_few=2)
# The days are evidence too, but "police" alone is anything. Another language's stemmer may have cut a word shorter.
SAME_HAPPENING = Bar(cosine=0.3, letters=3, too_few=1)
BEYOND = 0.015
RECURRING, LONGEST_PAUSE = {"sport", "weather"}, timedelta(days=10)
MARGIN = timedelta(days=1)  # Events so far apart still count as on the same days.
LONGEST_HEAD_START = timedelta(days=30)  # News events that began longer ago are not looked through.
MAIN_WORDS = 3  # An event is compared with those that have one of its main words in their queries or main headline.
TESTED_WORDS = 20  # A big event has hundreds, and SQLite takes only so many conditions.
WORD_SOURCES = (  # The kind of event, a column of text, and the column that weighs it.
    ("news", event_queries.c.query, event_queries.c.sightings),
    ("news", event_keywords.c.keyword, event_keywords.c.weight),
    ("clicks", click_event_queries.c.query, click_event_queries.c.users),
)


@dataclass(frozen=True)
class Related:
    """Rows of all_events in order of time, each with its `size` and its `timing` beside the given event, in words."""

    earlier: list[Row]
    later: list[Row]
    elsewhere: list[Row]


def related(connection: sa.Connection, event: Row) -> Related:
    """The event is a row of all_events."""
    c, own_id = event_terms.c, event["event_id"]
    language = connection.scalar(sa.select(c.language).where(c.event_id == own_id)) or "en"
    words = _words(connection, {own_id: event["kind"]}, language)[own_id]

    def alike(where: sa.ColumnElement[bool], bar: Bar) -> dict[str, float]:
        likely = sa.select(c.event_id, c.kind).where(where, c.event_id != own_id, _may_reach(words, bar))
        others = _words(connection, {row.event_id: row.kind for row in connection.execute(likely)}, language)
        return {id: cosine for id, other in others.items() if (cosine := _likeness(words, other, bar))}

    beside = (c.stream == event["stream"]) & (c.kind == event["kind"])
    if connection.dialect.name == "postgresql" and words:  # The same rows, but found by its index of terms.
        beside &= sa.func.string_to_array(c.mentions, " ").bool_op("&&")(_heaviest(words, MAIN_WORDS))
    turns = alike(beside, SAME_STORY)
    echoes = alike(c.event_id.in_(_on_the_same_days(event)), SAME_HAPPENING)
    typed = _with_a_typed_query(connection, event)

    rows = _described(connection, event, {*turns, *echoes, *typed})
    closest = {(row["stream"], row["kind"]): row for row in sorted(rows, key=lambda r: echoes.get(r["event_id"], 0))}
    same = typed | (echoes.keys() & {row["event_id"] for row in closest.values()})
    story = [row for row in rows if row["event_id"] in turns and not _is_another_time_round(event, row)]
    return Related(
        earlier=[row for row in story if row["is_earlier"]],
        later=[row for row in story if not row["is_earlier"]],
        elsewhere=[row for row in rows if row["event_id"] in same],
    )


def _is_another_time_round(one: Row, other: Row) -> bool:
    """Matches and storms come round again in the same words, so a long pause ends their story."""
    pause: timedelta = max(one["first_day"], other["first_day"]) - min(one["last_day"], other["last_day"])
    return pause > LONGEST_PAUSE and {one["section"], other["section"]} <= RECURRING


def _words(connection: sa.Connection, kinds: dict[str, str], language: str) -> dict[str, Words]:
    """For each id, what people searched for and what the headlines said, in equal parts."""
    from eventdetect.text import analyser

    stop_terms, words = analyser(language).stop_terms, {id: Words() for id in kinds}
    for kind, text, weight in WORD_SOURCES:
        owner, ids = text.table.c.event_id, [id for id in kinds if kinds[id] == kind]
        rows = sorted(map(tuple, connection.execute(sa.select(owner, text, weight).where(among(owner, ids)))))
        analysed = analyser(language).terms([row[1] for row in rows]).to_pylist() if rows else []
        found: dict[str, Words] = defaultdict(lambda: defaultdict(float))
        for (id, _, amount), terms in zip(rows, analysed, strict=True):
            for term in set(terms) - stop_terms:
                found[id][term] += amount
        words |= {id: _sum(words[id], _unit(part)) for id, part in found.items()}
    return {id: _unit(whole) for id, whole in words.items()}


def _sum(one: Words, other: Words) -> Words:
    return {term: one.get(term, 0) + other.get(term, 0) for term in one | other}


def _unit(words: Words) -> Words:
    length = hypot(*sorted(words.values()))
    return {term: weight / length for term, weight in words.items() if weight}


def _likeness(one: Words, other: Words, bar: Bar) -> float:
    """The cosine, or 0 if it does not pass the bar."""
    shared = sorted((one[term] * other[term] for term in one.keys() & other.keys()), reverse=True)
    return sum(shared) if sum(shared) >= bar.cosine and sum(shared[bar.too_few :]) >= BEYOND else 0


def _may_reach(words: Words, bar: Bar) -> sa.ColumnElement[bool]:
    """A quick first test. A cosine is at most the length of the part of one vector that the other shares."""

    def has(column: sa.Column[str], term: str) -> sa.ColumnElement[bool]:
        # Terms hold nothing that needs escaping.
        return column.like(f"% {term[: bar.letters]}%" if bar.letters else f"% {term} %")

    c = event_terms.c
    about = sa.or_(sa.false(), *(has(c.subject, term) for term in _heaviest(words, MAIN_WORDS)))
    lacking = (sa.case((has(c.mentions, term), 0), else_=words[term] ** 2) for term in _heaviest(words, TESTED_WORDS))
    return about & (sum(lacking, sa.literal(0)) <= 1 - bar.cosine**2)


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


def _with_a_typed_query(connection: sa.Connection, event: Row) -> set[str]:
    """A click event has no headlines and may have a single word, so a query in common is enough."""
    c = reports.table("same_happening").c
    own, other = (c.news_event_id, c.click_event_id) if event["kind"] == "news" else (c.click_event_id, c.news_event_id)
    return set(connection.scalars(sa.select(other).where(own == event["event_id"])))


def _described(connection: sa.Connection, event: Row, ids: set[str]) -> list[Row]:
    own_id = event["event_id"]

    def by_id(column: sa.Column[Any]) -> dict[str, Any]:
        chosen = sa.select(column.table.c.id, column).where(among(column.table.c.id, {own_id, *ids}))
        return {row.id: row[1] for row in connection.execute(chosen)}

    began, counted = by_id(events.c.first_slot), by_id(click_events.c.counted)
    rows = reports.read(connection, "all_events", Scope(events=sorted(ids)))
    for row in rows:
        id = row["event_id"]
        # Click events are timed by the day.
        gap = began[id] - began[own_id] if id in began and own_id in began else row["first_day"] - event["first_day"]
        row["gap"], row["is_earlier"] = gap, (gap, id) < (timedelta(0), own_id)
        row["timing"], row["size"] = _timing(gap), _size(row, counted.get(id))
    return sorted(rows, key=lambda row: (row["gap"], row["event_id"]))


def _timing(gap: timedelta) -> str:
    if not gap:
        return "at the same time"
    length = "1 day" if abs(gap) == timedelta(days=1) else wording.duration(abs(gap).total_seconds())
    return f"{length} {'later' if gap > timedelta(0) else 'earlier'}"


def _size(row: Row, counted: str | None) -> str:
    if row["searches"]:
        return f"{wording.searches(row['searches'])} searches"
    return f"{row['interest']:,} {counted}" if counted else wording.count(row["interest"], "sighting")
