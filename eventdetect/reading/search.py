"""Which events a search or a beat means. Words are compared as the analyser's terms: "oscars" finds "Oscar"."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.settings.beats import Beat
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import events
from eventdetect.store.tables.search import event_terms

Condition = sa.ColumnElement[bool]

MOST_WORDS = 40
# A word or a quoted phrase, perhaps after a minus sign. A quotation mark that is not closed is punctuation.
_TOKEN = re.compile(r'(-?)(?:["“„«「]([^"“”„«»「」]+)["”“»」]|([^\s,;]+))')


@dataclass
class _Search:
    wanted: list[list[str]] = field(default_factory=list)  # One phrase of each list must be there.
    unwanted: list[str] = field(default_factory=list)


def matching(connection: sa.Connection, stream: str | None, text: str) -> dict[str, bool]:
    """The events that a search finds, each with whether it is about the words rather than only mentioning them."""
    c = event_terms.c
    found: dict[str, bool] = {}
    for part, language in _parts(connection, stream):
        search = _parse(text, language)
        about, mentioned = (
            sa.and_(sa.true(), *(_any(column, phrases, language) for phrases in search.wanted))
            for column in (c.subject, c.mentions)
        )
        statement = sa.select(c.event_id, about).where(part, mentioned, ~_any(c.subject, search.unwanted, language))
        found |= {row[0]: row[1] for row in connection.execute(statement)}
    return found


def on(
    connection: sa.Connection, stream: str | None, beats: Sequence[Beat], event_id: sa.ColumnElement[str]
) -> Condition:
    """The condition that the event whose id is in a column is on all these beats."""
    conditions: list[Condition] = []
    news, terms = events.alias(), event_terms.c
    section = sa.select(news.c.section).where(news.c.id == event_id).scalar_subquery()
    for beat in beats:
        if beat.sections:
            conditions.append(section.in_(beat.sections))
        if beat.without_sections:
            conditions.append(sa.func.coalesce(section, "").not_in(beat.without_sections))
        if beat.any or beat.all or beat.none:
            worded = (part & _has_words(beat, language) for part, language in _parts(connection, stream))
            conditions.append(sa.exists().where(terms.event_id == event_id, sa.or_(sa.false(), *worded)))
    return sa.and_(sa.true(), *conditions)


def on_beats(connection: sa.Connection, stream: str, beats: Sequence[Beat], ids: Collection[str]) -> set[str]:
    """Those of these events that are on all the beats."""
    if not beats:
        return set(ids)
    indexed = event_terms.alias().c.event_id
    return set(
        connection.scalars(sa.select(indexed).where(among(indexed, ids), on(connection, stream, beats, indexed)))
    )


def text_is_on(beats: Sequence[Beat], language: str) -> Callable[[Sequence[str]], bool]:
    """The same test for the terms of a query that joined no event, and so has no section."""
    holding = {word: _pattern(word, language).strip("%") for b in beats for word in (*b.any, *b.all, *b.none)}

    def is_on(terms: Sequence[str]) -> bool:
        text = f" {' '.join(terms)} "
        held = {word for word, pattern in holding.items() if pattern in text}
        return all(
            not beat.sections
            and held >= set(beat.all)
            and held.isdisjoint(beat.none)
            and (not beat.any or held & set(beat.any))
            for beat in beats
        )

    return is_on


def _has_words(beat: Beat, language: str) -> Condition:
    c = event_terms.c
    wanted = [phrases for phrases in (beat.any, *([word] for word in beat.all)) if phrases]
    # A passing mention in one of a hundred headlines must not hide a big story, so `none` reads only the subject.
    return sa.and_(~_any(c.subject, beat.none, language), *(_any(c.mentions, phrases, language) for phrases in wanted))


def _parts(connection: sa.Connection, stream: str | None) -> list[tuple[Condition, str]]:
    """The parts of the index to look through, each with its language."""
    c = event_terms.c
    parts: list[tuple[Condition, str]] = []
    for name in [stream] if stream else connection.scalars(sa.select(c.stream).distinct()).all():
        for kind in ("news", "clicks"):
            part = (c.stream == name) & (c.kind == kind)
            if language := connection.scalar(sa.select(c.language).where(part).order_by(c.event_id).limit(1)):
                parts.append((part, language))
    return parts


def _parse(text: str, language: str) -> _Search:
    from eventdetect.text import analyser

    tokens = _TOKEN.findall(plain(text))
    if len(tokens) > MOST_WORDS:
        raise EventDetectError(f"a search has at most {MOST_WORDS} words, and this one has {len(tokens)}")
    search, slight, operator = _Search(), [], ""
    for minus, quoted, word in tokens:
        if word in ("AND", "OR", "NOT") and len(tokens) > 1:
            operator = word
            continue
        if not (terms := _terms(phrase := quoted or word, language)):
            continue
        if minus or operator == "NOT":
            search.unwanted.append(phrase)
        elif operator == "OR" and search.wanted:
            search.wanted[-1].append(phrase)
        elif word and set(terms) <= analyser(language).stop_terms:
            slight.append([phrase])
        else:
            search.wanted.append([phrase])
        operator = ""
    # "the" is dropped from "the oscars", but "the who" has nothing else. Punctuation alone finds nothing.
    search.wanted = search.wanted or slight or ([] if search.unwanted else [[]])
    return search


def _any(column: sa.Column[str], phrases: Sequence[str], language: str) -> Condition:
    return sa.or_(sa.false(), *(column.like(_pattern(phrase, language)) for phrase in phrases))


def _pattern(phrase: str, language: str) -> str:
    """Terms hold only letters, digits and marks, so nothing needs escaping."""
    from eventdetect.text import UNSPACED

    terms = " ".join(_terms(phrase, language))
    if re.fullmatch(f"[{UNSPACED}]", terms):  # These scripts are indexed in pairs of characters.
        return f"%{terms}%"
    return f"% {terms}%" if phrase.endswith("*") else f"% {terms} %"


def _terms(phrase: str, language: str) -> list[str]:
    from eventdetect.text import analyser

    terms: list[str] = analyser(language).terms([phrase]).flatten().to_pylist()
    return terms
