"""A beat: the events that one reader follows, named by words and sections."""

from collections.abc import Mapping, Sequence

from eventdetect.settings.checks import SettingError, suggestion
from eventdetect.settings.section import Section

SECTIONS = ("sport", "entertainment", "politics", "business", "technology", "incident", "weather", "other")
MOST_WORDS = 200  # Each is a condition in SQL, and SQLite takes only so many.


class Beat(Section, frozen=True):
    """An event is on the beat if it meets every list that is given. A word may be a phrase."""

    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()
    without_sections: tuple[str, ...] = ()  # Unlike `sections`, this keeps the events that have no section.

    def __post_init__(self) -> None:
        for name in (*self.sections, *self.without_sections):
            if name not in SECTIONS:
                raise SettingError("", f"there is no section {name!r}: {suggestion(name, SECTIONS)}")
        words = (*self.any, *self.all, *self.none)
        if len(words) > MOST_WORDS:
            raise SettingError("", f"a beat has at most {MOST_WORDS} words, not {len(words)}")
        for word in words:
            if not any(map(str.isalnum, word)):
                raise SettingError("", f"a beat's word needs a letter or a digit, and {word!r} has none")


def chosen(
    known: Mapping[str, Beat], name: str | None = None, sections: Sequence[str] = (), without: Sequence[str] = ()
) -> tuple[Beat, ...]:
    """What a reader asked for, as the beats that an event must all be on."""
    if name and name not in known:
        advice = suggestion(name, known) if known else "add it to the settings, under [streams.NAME.beats.BEAT]"
        raise SettingError("", f"this stream has no beat {name!r}: {advice}")
    beats = [known[name]] if name else []
    if sections or without:
        beats.append(Beat(sections=tuple(map(str.lower, sections)), without_sections=tuple(map(str.lower, without))))
    return tuple(beats)
