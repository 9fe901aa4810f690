"""Events and verdicts, as text."""

from collections.abc import Sequence
from itertools import groupby

from eventdetect.cli.terminal import say, table
from eventdetect.store.details import ClickEvent, NewsEvent
from eventdetect.store.reports import Row
from eventdetect.store.verdicts import RULES, Explanation
from eventdetect.wording import count, days

LEVELS = "·▁▂▃▄▅▆▇█"
BAR = 30  # Characters for the highest day.


def events(rows: list[Row]) -> None:
    table(
        ["id", "kind", "began", "days", "strength", "label", "headline or reason"],
        (
            (
                *(row["event_id"], row["kind"], row["first_day"], (row["last_day"] - row["first_day"]).days + 1),
                *(row["strength"], row["label"], row["summary"]),
            )
            for row in rows
        ),
    )


def explanation(found: Explanation) -> None:
    if found.sightings:
        say(RULES)
        say()
        table(
            ["slot (UTC)", "verdict", *found.measures, "event id", "nearest events"],
            (
                (
                    sighting.row["slot"],
                    ": ".join(filter(None, (sighting.row["verdict"], sighting.row["reason"]))),
                    *(sighting.checks[name].text if name in sighting.checks else "" for name in found.measures),
                    sighting.row["event_id"],
                    ", ".join(f"{near.label} ({near.similarity:.2f})" for near in sighting.nearest),
                )
                for sighting in found.sightings
            ),
            whole=["verdict", *found.measures],
        )
    if found.events:
        if found.sightings:
            say()
        say("Events that mention it:")
        events(found.events)


def news(found: NewsEvent, limit: int | None) -> None:
    event = found.event
    say(event["label"], bold=True)
    say(event["headline"])
    say(
        f"{event['event_id']}: {event['status']} news event in stream {event['stream']}, "
        f"{days(event['first_day'], event['last_day'])}, strength {event['strength']:.2f}"
    )
    say(
        f"{count(event['sightings'], 'sighting')} ({event['burst_rate']:.1f} a day), "
        f"{count(event['documents'], 'document')} from {count(len(found.outlets), 'outlet')}"
    )
    say(f"Keywords: {', '.join(found.keywords)}")
    _section(found.queries, query="query", sightings="sightings", first_slot="first (UTC)", last_slot="last (UTC)")
    _section(_by_day(found.timeline), day="timeline", sightings="sightings", slots="attention by slot")
    headlines = sorted(found.headlines[:limit], key=lambda row: row["published_at"])
    _section(headlines, published_at="published (UTC)", outlet="outlet", title="headline")
    _more(len(found.headlines) - len(headlines), "headline")
    _section(found.same, click_event_id="click event id", click_label="label", came_first="came first")


def clicks(found: ClickEvent, limit: int | None) -> None:
    event = found.event
    say(event["label"], bold=True)
    say(event["reason"])
    say(
        f"{event['event_id']}: {'provisional ' * event['is_provisional']}click event in stream {event['stream']}, "
        f"{days(event['first_day'], event['last_day'])}, strength {event['strength']:.2f}"
    )
    queries = [row | {"note": "within longer queries" * row["is_phrase"]} for row in found.queries[:limit]]
    _section(queries, query="query", users="users", note="")
    _more(len(found.queries) - len(queries), "query")
    most = max((row["users"] for row in found.series), default=0) or 1
    series = [row | {"bar": "░█"[row["is_during"]] * -(-BAR * row["users"] // most)} for row in found.series]
    _section(series, day="timeline", users="users", expected_users="expected", bar="")
    _section(found.pages[:limit], page="page", users="users")
    _more(len(found.pages) - len(found.pages[:limit]), "page")
    _section(found.same, news_event_id="news event id", news_label="label", came_first="came first")


def _by_day(timeline: list[Row]) -> list[Row]:
    most = max((slot["attention"] for slot in timeline), default=0) or 1

    def level(slot: Row) -> str:
        return "?" if slot["status"] == "missing" else LEVELS[-(-8 * slot["attention"] // most)]

    rows: list[Row] = []
    for day, group in groupby(timeline, lambda slot: slot["day"]):
        slots = list(group)
        levels = "".join(map(level, slots))
        starts_late = not rows and day != timeline[-1]["day"]
        sightings = sum(slot["sightings"] for slot in slots)
        rows.append({"day": day, "sightings": sightings, "slots": levels.rjust(8) if starts_late else levels})
    return rows


def _section(rows: Sequence[Row], **titles: str) -> None:
    if rows:
        say()
        table(list(titles.values()), ([row[name] for name in titles] for row in rows))


def _more(left: int, noun: str) -> None:
    if left:
        say(f"and {count(left, f'more {noun}')}: --limit 0 shows all")
