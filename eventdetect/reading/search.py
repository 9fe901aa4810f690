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


@dataclass(frozen=True)
class _Part:
    """The rows of the index for one stream and kind."""

    rows: Condition
    language: str
    on_postgres: bool

    def is_about(self, phrases: Sequence[str]) -> Condition:
        return sa.or_(sa.false(), *(event_terms.c.subject.contains(_sought(one, self.language)) for one in phrases))

    def mentions(self, phrases: Sequence[str]) -> Condition:
        return sa.or_(sa.false(), *map(self._mentions, phrases))

    def _mentions(self, phrase: str) -> Condition:
        text, sought = event_terms.c.mentions, _sought(phrase, self.language)
        whole_terms = sought.split(" ")[1:-1]
        if not (self.on_postgres and whole_terms):
            return text.contains(sought)
        return sa.func.string_to_array(text, " ").bool_op("@>")(whole_terms) & text.contains(sought)


def matching(connection: sa.Connection, stream: str | None, text: str) -> dict[str, bool]:
    """The events that a search finds, each with whether it is about the words rather than only mentioning them."""
    found: dict[str, bool] = {}
    for part in _parts(connection, stream):
        search = _parse(text, part.language)
        about = sa.and_(sa.true(), *map(part.is_about, search.wanted))
        conditions = part.rows, *map(part.mentions, search.wanted), ~part.is_about(search.unwanted)
        rows = connection.execute(sa.select(event_terms.c.event_id, about.label("about")).where(*conditions))
        found |= {row.event_id: row.about for row in rows}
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
            worded = (_has_words(part, beat) for part in _parts(connection, stream))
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
    holding = {word: _sought(word, language) for b in beats for word in (*b.any, *b.all, *b.none)}

    def is_on(terms: Sequence[str]) -> bool:
        text = f" {' '.join(terms)} "
        held = {word for word, sought in holding.items() if sought in text}
        return all(
            not beat.sections
            and held >= set(beat.all)
            and held.isdisjoint(beat.none)
            and (not beat.any or held & set(beat.any))
            for beat in beats
        )

    return is_on


def _has_words(part: _Part, beat: Beat) -> Condition:
    wanted = [phrases for phrases in (beat.any, *([word] for word in beat.all)) if phrases]
    # A passing mention in one of a hundred headlines must not hide a big story, so `none` reads only the subject.
    return sa.and_(part.rows, *map(part.mentions, wanted), ~part.is_about(beat.none))


def _parts(connection: sa.Connection, stream: str | None) -> list[_Part]:
    c, parts = event_terms.c, []
    for kind in ("news", "clicks"):
        rows = (c.stream == stream) & (c.kind == kind)
        if language := connection.scalar(sa.select(c.language).where(rows).order_by(c.event_id).limit(1)):
            parts.append(_Part(rows, language, connection.dialect.name == "postgresql"))
    return parts


def _parse(text: str, language: str) -> _Search:
    from eventdetect.text import analyser

    tokens = _TOKEN.findall(plain(text))
    if len(tokens) > MOST_WORDS:
        raise EventDetectError(f"a search has at most {MOST_WORDS} words, and this one has {len(tokens)}")
    search, operator = _Search(), ""
    for minus, quoted, word in tokens:
        if word in ("AND", "OR", "NOT") and len(tokens) > 1:
            operator = word
        elif _terms(phrase := f'"{quoted}"' if quoted else word, language):
            if minus or operator == "NOT":
                search.unwanted.append(phrase)
            elif operator == "OR" and search.wanted:
                search.wanted[-1].append(phrase)
            else:
                search.wanted.append([phrase])
            operator = ""

    def is_slight(phrases: list[str]) -> bool:
        """As "the" is, but not "WHO", a word in quotation marks or one of several choices."""
        word, *others = phrases
        is_meant = others or word.startswith('"') or (word.isupper() and len(word) > 1 and not text.isupper())
        return not is_meant and set(_terms(word, language)) <= analyser(language).stop_terms

    # "the" is dropped from "the oscars", but "the who" has nothing else.
    search.wanted = [phrases for phrases in search.wanted if not is_slight(phrases)] or search.wanted
    if not (search.wanted or search.unwanted):
        search.wanted = [[]]  # Punctuation alone finds nothing.
    return search


def _sought(phrase: str, language: str) -> str:
    """What to look for in the index. Terms hold only letters, digits and marks, so LIKE needs no escapes."""
    from eventdetect.text import UNSPACED

    terms = " ".join(_terms(phrase, language))
    if re.fullmatch(f"[{UNSPACED}]", terms):  # These scripts are indexed in pairs of characters.
        return terms
    return f" {terms}" if phrase.endswith("*") else f" {terms} "


def _terms(phrase: str, language: str) -> list[str]:
    from eventdetect.text import analyser

    terms: list[str] = analyser(language).terms([phrase]).flatten().to_pylist()
    return terms
