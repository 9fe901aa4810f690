"""Events and verdicts, as text."""

from itertools import groupby

from eventdetect.cli.terminal import Figure, hint, is_narrower, more, paragraph, say, section, table
from eventdetect.reading import listing, streams
from eventdetect.reading.details import ClickEvent, NewsEvent
from eventdetect.reading.following import Related
from eventdetect.reading.reports import Row
from eventdetect.reading.verdicts import RULES, Explanation
from eventdetect.wording import count, days, searches
from eventdetect.workspace import Stream

LEVELS = "·▁▂▃▄▅▆▇█"
ONE_LINE = 150  # The columns that an event and its headline need side by side.
BAR = 30  # Characters for the highest day.


def events(rows: list[Row]) -> None:
    """A column that would say the same of every event is left out."""
    titles = {"event_id": "id", "first_day": "began", "size": "searches", "kind": "kind", "section": "section"}
    titles |= {"state": "state", "label": "label", "summary": "what happened"}
    rows = [row | {"size": Figure(searches(row["searches"]))} for row in rows]
    for name, usual in (("size", {""}), ("section", {None}), ("state", {"ended"}), ("kind", {rows[0]["kind"]})):
        if {row[name] for row in rows} == usual:
            del titles[name]
    below = [row["summary"] for row in rows] if is_narrower(ONE_LINE) else []
    if below:
        del titles["summary"]
    table(list(titles.values()), ([row[name] for name in titles] for row in rows), below)


def explanation(found: Explanation) -> None:
    if found.sightings:
        paragraph(RULES.split())
        say()
    for sighting in found.sightings:
        row = sighting.row
        outcome = f"{sighting.event_label} ({row['event_id']})" if row["event_id"] else row["reason"]
        say(f"{row['slot']:%Y-%m-%d %H:%M} UTC  {row['verdict']}: {outcome}", bold=True)
        paragraph(" ".join(sighting.reasons).split(), indent=2)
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
        f"{event['event_id']}: {event['section'] or 'news'} event in stream {event['stream']}, "
        f"{days(event['first_day'], event['last_day'])}, {event['state']}, strength {event['strength']:.2f}"
    )
    size = f"{searches(event['searches'])} searches" if event["searches"] else count(event["sightings"], "sighting")
    outlets = f" from {count(len(found.outlets), 'outlet')}" if found.outlets else ""
    say(f"{size}, {count(event['documents'], 'article')}{outlets}")
    say(f"Keywords: {', '.join(found.keywords)}")
    queries = [row | {"searches": Figure(searches(row["searches"]))} for row in found.queries]
    sizes = {"searches": "searches"} if event["searches"] else {}
    section(queries, query="query", **sizes, sightings="sightings", first_slot="first (UTC)", last_slot="last (UTC)")
    told = {row["day"]: row for row in found.days}
    by_day = [
        row | {name: told.get(row["day"], {}).get(name) for name in ("place", "headline")}
        for row in _by_day(found.timeline)
    ]
    section(by_day, day="day", place="place", sightings="sightings", slots="by slot", headline="that day's headline")
    headlines = sorted(found.headlines[:limit], key=lambda row: row["published_at"])
    section(headlines, published_at="published (UTC)", outlet="outlet", title="headline")
    more(len(found.headlines) - len(headlines), "headline")
    related(found.related, limit)


def clicks(found: ClickEvent, limit: int | None) -> None:
    event = found.event
    say(event["label"], bold=True)
    say(event["reason"])
    say(
        f"{event['event_id']}: {'provisional ' * event['is_provisional']}click event in stream {event['stream']}, "
        f"{days(event['first_day'], event['last_day'])}, strength {event['strength']:.2f}"
    )
    queries = [row | {"note": "within longer queries" * row["is_phrase"]} for row in found.queries[:limit]]
    section(queries, query="query", users=event["counted"], note="")
    more(len(found.queries) - len(queries), "query")
    most = max((row["users"] for row in found.series), default=0) or 1
    series = [row | {"bar": "░█"[row["is_during"]] * -(-BAR * row["users"] // most)} for row in found.series]
    section(series, day="timeline", users=event["counted"], expected_users="expected", bar="")
    pages = [row | {"page": row["title"] or row["page"]} for row in found.pages[:limit]]
    section(pages, page="page", users=event["counted"])
    more(len(found.pages) - len(pages), "page")
    related(found.related, limit)


def nothing(stream: Stream, message: str) -> None:
    """Say where to look instead."""
    with stream.database.read() as connection:
        if period := listing.period(connection, stream.name):
            hint(f"{message} Stream {stream.name} has events in {days(*period)}.")
        else:
            hint(f"Nothing to show, as {streams.without_events(connection, stream.name)}.")


def _by_day(timeline: list[Row]) -> list[Row]:
    heights = {slot["slot"]: slot["searches"] or slot["attention"] for slot in timeline}
    most = max(heights.values(), default=0) or 1

    def level(slot: Row) -> str:
        return "?" if slot["status"] == "missing" else LEVELS[-(-8 * heights[slot["slot"]] // most)]

    rows: list[Row] = []
    for day, group in groupby(timeline, lambda slot: slot["day"]):
        slots = list(group)
        levels = "".join(map(level, slots))
        starts_late = not rows and day != timeline[-1]["day"]
        sightings = sum(slot["sightings"] for slot in slots)
        rows.append({"day": day, "sightings": sightings, "slots": levels.rjust(8) if starts_late else levels})
    return rows


def related(found: Related, limit: int | None) -> None:
    """Where a story is cut, its turns nearest to the event are kept."""
    for title, turns, shown in (
        ("earlier in this story", found.earlier, found.earlier[::-1][:limit][::-1]),
        ("later in this story", found.later, found.later[:limit]),
    ):
        section(shown, label=title, first_day="began", size="size", event_id="id", summary="what happened")
        more(len(turns) - len(shown), "event")
    section(
        found.elsewhere, stream="seen elsewhere", kind="kind", label="as", timing="began", size="size", event_id="id"
    )
