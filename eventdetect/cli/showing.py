"""Events and verdicts, as text."""

from itertools import groupby

from eventdetect.cli.terminal import hint, more, paragraph, say, section, table
from eventdetect.reading import listing, streams
from eventdetect.reading.details import ClickEvent, NewsEvent
from eventdetect.reading.reports import Row
from eventdetect.reading.verdicts import RULES, Explanation
from eventdetect.wording import count, days
from eventdetect.workspace import Stream

LEVELS = "·▁▂▃▄▅▆▇█"
BAR = 30  # Characters for the highest day.


def events(rows: list[Row]) -> None:
    kinds = {"kind": "kind"} if len({row["kind"] for row in rows}) > 1 else {}
    titles = {"event_id": "id", **kinds, "first_day": "began", "days": "days", "strength": "strength", "label": "label"}
    rows = [row | {"days": (row["last_day"] - row["first_day"]).days + 1} for row in rows]
    titles["summary"] = "what happened"
    table(list(titles.values()), ([row[name] for name in titles] for row in rows))


def explanation(found: Explanation) -> None:
    if found.sightings:
        paragraph(RULES.split())
        say()
    for sighting in found.sightings:
        row = sighting.row
        outcome = f"{sighting.event_label} ({row['event_id']})" if row["event_id"] else row["reason"]
        say(f"{row['slot']:%Y-%m-%d %H:%M} UTC  {row['verdict']}: {outcome}", bold=True)
        paragraph([f"{name} {check.text}" for name, check in sighting.checks.items() if check], ", ", indent=2)
        if sighting.nearest:
            say("  nearest: " + ", ".join(f"{near.label} {near.similarity:.2f}" for near in sighting.nearest))
    if found.events:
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
    section(found.queries, query="query", sightings="sightings", first_slot="first (UTC)", last_slot="last (UTC)")
    section(_by_day(found.timeline), day="timeline", sightings="sightings", slots="attention by slot")
    headlines = sorted(found.headlines[:limit], key=lambda row: row["published_at"])
    section(headlines, published_at="published (UTC)", outlet="outlet", title="headline")
    more(len(found.headlines) - len(headlines), "headline")
    section(found.same, click_event_id="click event id", click_label="label", came_first="came first")


def clicks(found: ClickEvent, limit: int | None) -> None:
    event = found.event
    say(event["label"], bold=True)
    say(event["reason"])
    say(
        f"{event['event_id']}: {'provisional ' * event['is_provisional']}click event in stream {event['stream']}, "
        f"{days(event['first_day'], event['last_day'])}, strength {event['strength']:.2f}"
    )
    queries = [row | {"note": "within longer queries" * row["is_phrase"]} for row in found.queries[:limit]]
    section(queries, query="query", users="users", note="")
    more(len(found.queries) - len(queries), "query")
    most = max((row["users"] for row in found.series), default=0) or 1
    series = [row | {"bar": "░█"[row["is_during"]] * -(-BAR * row["users"] // most)} for row in found.series]
    section(series, day="timeline", users="users", expected_users="expected", bar="")
    section(found.pages[:limit], page="page", users="users")
    more(len(found.pages) - len(found.pages[:limit]), "page")
    section(found.same, news_event_id="news event id", news_label="label", came_first="came first")


def nothing(stream: Stream, message: str) -> None:
    """Say where to look instead."""
    with stream.database.read() as connection:
        period, others = listing.period(connection, stream.name), streams.with_events(connection)
    if period:
        hint(f"{message} Stream {stream.name} has events in {days(*period)}.")
    elif others:
        hint(f"Stream {stream.name} has no events. Try {' or '.join(f'--stream {name}' for name in others)}.")
    else:
        hint(f"Stream {stream.name} has no events yet. `eventdetect demo` shows a sample; `eventdetect run` collects.")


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
