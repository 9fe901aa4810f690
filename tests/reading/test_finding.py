"""The ranking, searches, beats and Demand, on histories written row by row."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from eventdetect import slots, wording
from eventdetect.errors import EventDetectError
from eventdetect.reading import demand, listing, reports
from eventdetect.reading.reports import Scope
from eventdetect.settings.beats import Beat
from eventdetect.store import search_index
from eventdetect.workspace import Workspace
from tests.reading import newsroom
from tests.reading.newsroom import add_event, at, insert, may

STORIES = {
    "eerdogan": ("Erdoğan", "Turkey’s president wins the run-off, beating Kılıçdaroğlu"),
    "eoscars": ("Oscar winners", "‘Everything Everywhere’ sweeps the Academy Awards"),
    "etrump": ("Trump", "Grand jury indicts former president, as Biden stays silent"),
    "ebiden": ("Biden", "White House announces a visit to Ireland"),
    "epatrick": ("St. Patrick's Day", "Parades fill the valley and Silicon Roundabout"),
    "esvb": ("SVB", "Silicon Valley Bank collapses"),
    "ewho": ("The Who", "Band plans a last tour"),
    "equake": ("東京で地震", "震度5を観測"),
}


def write(stream, sightings, language="en", open_slot=None):
    """Each sighting is its slot, event, query, volume and headline, and perhaps other columns."""
    with stream.database.write() as connection:
        statuses = {slot: "open" if slot == open_slot else "complete" for slot in slots.between(at(1, 3), at(4, 24))}
        rows = [(slot, slots.day_of(slot, "UTC"), status) for slot, status in statuses.items()]
        insert(connection, "slots", "slot day status", *rows, stream="default")
        usual = {"stream": "default", "rank": 5, "matches": 1, "usual_matches": 0, "core": 1, "cohesiveness": 1}
        usual |= {"span_hours": 0, "verdict": "new", "attention": 1.0}
        article = {"stream": "default", "precedence": 0, "dated": True, "snippet": "", "url": "", "outlet": ""}
        seen = {}
        for number, (slot, event, query, volume, title, *others) in enumerate(sightings):
            insert(connection, "documents", "id slot published_at title", (number, slot, slot, title), **article)
            columns = "slot event_id query query_key volume label_fit headline_id headline_fit"
            row = (slot, event, query, query.casefold(), volume, volume, number, volume)
            insert(connection, "profiles", columns, row, **usual | dict(*others))
            if event:
                seen.setdefault(event, []).append((slot, query))
                insert(
                    connection, "event_documents", "event_id document_id", (event, number), relevance=1, is_copy=False
                )
        for event, pairs in seen.items():
            add_event(connection, event, pairs[0][1], min(pairs)[0], max(pairs)[0], headline="")
        search_index.write(connection, "default", language, "news")


def find(stream, scope=None, **choices):
    with stream.database.read() as connection:
        return listing.find(connection, scope or Scope("default"), **choices).events


def ids(stream, *scope, **choices):
    return " ".join(event["event_id"] for event in find(stream, *scope, **choices))


@pytest.fixture
def stories(stream):
    write(
        stream, [(at(1, 3), event, query, 900 - n, title) for n, (event, (query, title)) in enumerate(STORIES.items())]
    )
    return stream


def test_searches_as_people_type_them(stories):
    expected = {
        "erdogan": "eerdogan",
        "ERDOĞAN,": "eerdogan",
        "kilicdaroglu": "eerdogan",
        "turkey's president": "eerdogan",
        "the oscars": "eoscars",
        "St Patrick’s day": "epatrick",
        "silicon, valley": "epatrick esvb",
        '"silicon valley"': "esvb",
        "“silicon valley” bank": "esvb",
        '"silicon valley': "epatrick esvb",
        "biden": "ebiden etrump",  # The bigger event only mentions him.
        "trump OR biden": "etrump ebiden",
        "trump OR erdogan president": "eerdogan etrump",
        "biden AND ireland": "ebiden",
        "biden -trump": "ebiden",
        "biden NOT trump": "ebiden",
        "the who": "ewho",
        "who OR svb": "esvb ewho",
        "WHO bank": "",
        "irel*": "ebiden",
        "irel": "",
        "地震": "equake",
        "震": "equake",
        "%": "",
        "b_den": "",
    }
    assert {search: ids(stories, search=search) for search in expected} == expected
    with pytest.raises(EventDetectError, match="at most 40 words"):
        find(stories, search="a " * 41)


def test_a_search_uses_the_language_of_the_events(stream):
    write(stream, [(at(1, 3), "evote", "élections", 100, "L'abstention progresse")], language="fr")
    assert {ids(stream, search=search) for search in ("les elections", "abstentions")} == {"evote"}


def test_a_headline_may_have_a_very_long_word(stream):
    write(stream, [(at(1, 3), "elong", "long", 100, f"Code {random.Random(1).randbytes(5000).hex()} leaks")])
    assert ids(stream, search="leak") == "elong"


def test_a_click_event_is_found_by_its_page(filled_workspace):
    assert ids(filled_workspace.stream(), search="maps.example") == "emap"


def test_beats(stories):
    with stories.database.write() as connection:
        connection.exec_driver_sql("UPDATE events SET section = 'politics' WHERE id IN ('etrump', 'ebiden')")
    expected = {
        Beat(any=("silicon valley", "oscars")): "eoscars esvb",
        Beat(all=("president", "jury")): "etrump",
        Beat(any=("president",), none=("erdogan",)): "etrump",
        Beat(sections=("politics",), none=("biden",)): "etrump",  # A passing mention hides nothing.
        Beat(any=("president",), without_sections=("politics",)): "eerdogan",
        Beat(any=("地震",)): "equake",
    }
    assert {beat: ids(stories, Scope("default", beats=[beat])) for beat in expected} == expected


def test_a_beat_of_the_settings_filters_every_command(home, cli):
    (home / "eventdetect.toml").write_text("[streams.default.beats.food]\nany = ['Turkeys']")
    newsroom.fill(Workspace().stream())
    for command in ("events", "report daily_brief", "report event_days --format csv", "brief --date 2024-05-03"):
        printed = cli(*command.split(), "--beat", "food").stdout
        assert "turkey" in printed
        assert "Dam burst" not in printed


def test_a_day_is_ranked_and_told_from_that_day_alone(stream):
    chance = random.Random(14)
    drawn = {(chance.randrange(1, 33), chance.randrange(8), chance.randrange(3)) for _ in range(120)}
    sightings = [
        (at(1, 3 * slot), f"e{event}", f"q{event} {query}", chance.choice([None, 100, 500, 2000]), f"In slot {slot}")
        for slot, event, query in sorted(drawn)
    ]
    write(stream, sightings)

    def day(number):
        scope = Scope("default", may(number), may(number))
        told = [(e["event_id"], e["place"], e["searches"], e["label"], e["summary"]) for e in find(stream, scope)]
        growing = {event["event_id"] for event in find(stream, scope) if event["state"] == "growing"}
        with stream.database.read() as connection:
            rows = reports.read(connection, "daily_brief", scope)
        assert [(r["event_id"], r["place"], r["searches"], r["label"], r["summary"]) for r in rows] == told
        assert {row["event_id"] for row in rows if row["is_growing"]} == growing
        assert {event for event, *_ in told} == {
            e for slot, e, *_ in sightings if at(number, 0) < slot <= at(number, 24)
        }
        return told, growing

    with_hindsight = {number: day(number) for number in (1, 2, 3, 4)}
    for number in (3, 2, 1):
        with stream.database.write() as connection:
            connection.exec_driver_sql(
                f"DELETE FROM profiles WHERE slot IN (SELECT slot FROM slots WHERE day > '{may(number)}')"
            )
        assert day(number) == with_hindsight[number]


def test_a_trend_that_crosses_midnight_counts_once(stream):
    write(
        stream, [(at(1, 24), "ea", "a", 500, "A"), (at(2, 3), "ea", "a", 1000, "A"), (at(2, 3), "eb", "b", 1200, "B")]
    )
    assert [(event["event_id"], event["searches"]) for event in find(stream, hours=24)] == [("eb", 1200), ("ea", 1000)]


@pytest.mark.parametrize("open_slot", [None, at(1, 15)])
def test_growing_compares_like_with_like(stream, open_slot):
    sizes = {"eup": {3: 100, 12: 500}, "eflat": {3: 500, 12: 500}, "egone": {3: 500}}  # The slots between are a gap.
    sightings = [
        (at(1, hour), event, f"{event} {query}", volume, "")
        for event, volumes in sizes.items()
        for hour, volume in volumes.items()
        for query in "ab"
    ]
    write(stream, sightings + [(open_slot, "enew", "new", 100, "")] * bool(open_slot), open_slot=open_slot)
    states = {event["event_id"]: event["state"] for event in find(stream, hours=24)}
    assert states == {"eup": "growing", "eflat": "active", "egone": "ended"} | ({"enew": "active"} if open_slot else {})
    assert ids(stream, only_growing=True) == "eup"


def test_the_newest_of_some_hours_go_by_their_slot(stream):
    write(stream, [(at(1, 3), "ebig", "big", 900, ""), (at(1, 9), "esmall", "small", 100, "")])
    assert ids(stream, sort="newest") == "ebig esmall"
    assert ids(stream, sort="newest", hours=24) == "esmall ebig"


def test_nothing_grows_in_a_streams_first_slot(stream):
    write(stream, [(at(1, 3), "ea", query, 500, "") for query in "ab"])
    assert [event["state"] for event in find(stream)] == ["active"]


def test_demand_has_one_row_a_story_over_the_whole_period(stream):
    ours, theirs = {"own_matches": 1}, {"own_matches": 0, "matches": 9}
    sightings = [
        (at(1, 3), None, "maui fires", 500, ""),
        (at(3, 3), None, "fire in maui", 2000, ""),
        (at(3, 6), None, "fire in maui", 1000, ""),
        (at(4, 3), None, "wordle", 200, ""),
        (at(1, 3), None, "derby", 9000, ""),  # An event covers it the next day.
        (at(2, 3), "ederby", "derby", 9000, "", ours),
        (at(2, 3), "ederby", "derby odds", 9000, "", theirs),
        (at(2, 3), "estrike", "rail strike", 700, "", theirs),
        (at(3, 3), "estrike", "trains", 600, "", theirs),
    ]
    write(stream, sightings)

    def rows(*beats):
        with stream.database.read() as connection:
            found = demand.stories(connection, Scope("default", beats=beats), "en")
        return [(row["query"], row["other_queries"], row["searches"], row["gap"]) for row in found]

    assert rows() == [
        ("fire in maui", "maui fires", 2500, "few documents"),
        ("rail strike", "trains", 1300, "none of our own"),
        ("wordle", "", 200, "few documents"),
    ]
    assert rows(Beat(any=("fire", "strikes"))) == rows()[:2]


def test_sizes_and_times_in_the_readers_words():
    assert [wording.searches(n) for n in (None, 200, 2500, 29_900, 1_290_000)] == [
        "",
        "200+",
        "2,500+",
        "29K+",
        "1.2M+",
    ]
    now = datetime(2026, 8, 22, 12, tzinfo=UTC)
    assert wording.ago(now - timedelta(hours=3), now, "UTC") == "3 hours ago"
    assert wording.ago(now - timedelta(days=3), now, "Asia/Tokyo") == "19 Aug 2026, 21:00"
