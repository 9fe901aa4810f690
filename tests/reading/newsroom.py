"""A small history, written row by row, so that every report's answer can be worked out by hand.

Stream `default` has slots for 1 to 4 May 2024, and the detector has got as far as 06:00 on the 4th.
"""

from datetime import UTC, date, datetime, timedelta

from eventdetect import slots
from eventdetect.store import search_index
from eventdetect.store.tables import metadata

HOSTILE = "=1+1 <script>document.title='hacked'</script><img src=x> [bold]\x1b[2J\x9b\u202e @channel <!here>\n\"'&"
HEADLINES = {"edam": 1, "eturkey": 6, "ehostile": 4}
THRESHOLDS = {
    "learned": True,
    "burst_min": 1.1,
    "min_documents": 2,
    "h_min": 0.3,
    "t_max_hours": 48,
    "confidence_min": 0.7,
    "s_min": 0.5,
    "v_min": 0.1,
}


def may(day):
    return date(2024, 5, day)


def at(day, hour):
    return datetime(2024, 5, day, tzinfo=UTC) + timedelta(hours=hour)


def insert(connection, table, columns, *rows, **same):
    connection.execute(
        metadata.tables[table].insert(), [same | dict(zip(columns.split(), r, strict=True)) for r in rows]
    )


def add_event(connection, event_id, label, first, last, **fields):
    row = {
        "id": event_id,
        "stream": "default",
        "label": label,
        "headline": f"News of {label}",
        "headline_url": "https://a.example/1",
        "status": "active",
        "first_slot": first,
        "peak_slot": first,
        "last_slot": last,
        "days": (last - first + slots.SLOT) / timedelta(days=1),
        "sightings": 1,
        "queries": 1,
        "documents": 1,
        "burst_rate": 8.0,
        "strength": 0.5,
    }
    connection.execute(metadata.tables["events"].insert(), row | fields)


def fill(stream):
    with stream.database.write() as connection:
        _slots(connection)
        _sightings(connection)
        _news(connection)
        _clicks(connection)
        for kind in ("news", "clicks"):
            search_index.write(connection, "default", "en", kind)
    return stream


def _slots(connection):
    broken = dict.fromkeys([at(3, 3), at(3, 6), at(3, 9), at(3, 12), at(3, 21)], ("missing", "HTTP 503"))
    broken[at(3, 15)] = ("partial", "one feed failed")
    rows = (
        (slot, slots.day_of(slot, "UTC"), *broken.get(slot, ("complete", None)))
        for slot in slots.between(at(1, 3), at(4, 9))
    )
    insert(connection, "slots", "slot day status reason", *rows, stream="default")
    insert(
        connection,
        "streams",
        "stream first_slot last_slot settings",
        ("default", at(1, 3), at(4, 6), THRESHOLDS),
        revision=0,
    )
    insert(
        connection,
        "polls",
        "slot source polled_at status items",
        (at(3, 3), "trends", at(3, 1), "failed", None),
        (at(3, 18), "trends", at(3, 16), "ok", 10),
        (at(3, 18), "trends", at(3, 17), "ok", 9),
        (at(4, 3), "wiki", at(4, 4), "waiting", None),
        stream="default",
    )
    insert(
        connection,
        "searches",
        "query status items",
        ("dam", "ok", 50),
        ("private", "skipped", None),
        **{"stream": "default", "slot": at(3, 18), "source": "Engine", "searched_at": at(3, 19), "capped": False},
    )
    insert(
        connection,
        "sources",
        "source gives failures message",
        ("google-trends-US", "queries", 0, None),
        ("gdelt", "searches", 2, HOSTILE),
        **{"stream": "default", "first_asked_at": at(3, 1), "last_asked_at": at(3, 19)},
    )


def _sightings(connection):
    def sighting(slot, query, verdict, event_id, **fields):
        usual = {"rank": 5, "matches": 10, "own_matches": 1, "usual_matches": 0.5, "core": 8, "cohesiveness": 0.6}
        usual |= {"span_hours": 12.0, "burst": 9.0, "confidence": 0.9, "reason": None, "assigned_id": event_id}
        usual |= {"nearest_id": None, "similarity": None, "novelty": None, "volume": None}
        usual |= {"attention": 2.0, "label_fit": 1.0, "headline_id": HEADLINES.get(event_id), "headline_fit": 1.0}
        if verdict in ("joined", "repeat"):
            usual |= {"nearest_id": event_id, "similarity": 0.8, "novelty": 0.4 if verdict == "joined" else 0.0}
        row = {"stream": "default", "slot": slot, "query": query, "query_key": query.casefold(), "verdict": verdict}
        return usual | row | {"event_id": event_id} | fields

    rows = [
        sighting(at(1, 24), "Dam burst", "new", "edam"),
        sighting(at(2, 3), "Dam burst", "joined", "edam", rank=1, matches=30, attention=9.0),
        sighting(at(2, 3), "alder valley", "new", "edam", assigned_id="eold", nearest_id="edam", similarity=0.499),
        sighting(at(2, 6), "alder valley", "joined", "edam", assigned_id="eold", nearest_id="eold"),
        sighting(at(2, 9), "dam burst", "repeat", "edam"),
        sighting(at(3, 18), "Dam burst", "repeat", "edam", headline_id=3),
        sighting(at(2, 24), "turkey", "new", "eturkey", own_matches=0),
        sighting(at(3, 18), "turkey", "repeat", "eturkey"),
        sighting(at(3, 24), "turkey", "repeat", "eturkey"),
        sighting(at(4, 3), "turkey", "repeat", "eturkey"),
        sighting(at(4, 6), HOSTILE, "new", "ehostile"),
        sighting(at(2, 3), "Émile", "dropped", None, matches=0, core=0, own_matches=0, reason="too few documents"),
        sighting(at(2, 3), "zebra", "dropped", None, matches=2, cohesiveness=0.1, reason="cohesiveness"),
        sighting(at(2, 6), "weather", "dropped", None, span_hours=90.0, reason="time span"),
        sighting(at(2, 12), "weather", "dropped", None, burst=0.8, reason="no burst"),
        sighting(at(2, 9), "weather", "dropped", None, confidence=0.2, reason="confidence"),
    ]
    connection.execute(metadata.tables["profiles"].insert(), rows)


def _news(connection):
    dam = {"sightings": 6, "queries": 2, "documents": 3, "burst_rate": 3.2, "strength": 0.9, "status": "archived"}
    dam["section"] = "incident"
    add_event(connection, "edam", "Dam burst", at(1, 24), at(3, 18), peak_slot=at(2, 3), headline="Dam bursts", **dam)
    add_event(
        connection,
        "eturkey",
        "turkey",
        at(2, 24),
        at(4, 3),
        sightings=4,
        burst_rate=3.3,
        strength=0.3,
        section="business",
    )
    add_event(connection, "ehostile", HOSTILE, at(4, 6), at(4, 6), headline=HOSTILE, headline_url="javascript:alert(1)")
    insert(connection, "aliases", "id event_id", ("eold", "edam"))
    insert(
        connection,
        "event_queries",
        "event_id rank query query_key sightings first_slot last_slot",
        ("edam", 1, "Dam burst", "dam burst", 4, at(1, 24), at(3, 18)),
        ("edam", 2, "alder valley", "alder valley", 2, at(2, 3), at(2, 6)),
        ("eturkey", 1, "turkey", "turkey", 4, at(2, 24), at(4, 3)),
        ("ehostile", 1, HOSTILE, HOSTILE.casefold(), 1, at(4, 6), at(4, 6)),
    )
    keywords = [("edam", 1, "flood"), ("edam", 2, "dam"), ("ehostile", 1, HOSTILE)]
    insert(connection, "event_keywords", "event_id rank keyword", *keywords, weight=0.5)
    insert(
        connection,
        "documents",
        "id published_at url outlet title",
        (1, at(1, 20), "https://a.example/1", "a.example", "Dam bursts"),
        (2, at(1, 20), "https://B.example/2", "B.example", "Dam bursts"),
        (3, at(2, 1), "https://a.example/3", "a.example", "Valley evacuated"),
        (4, at(4, 4), " javascript:alert(1)//https://", HOSTILE, HOSTILE),
        (5, at(4, 5), 'https://a.example/"onfocus="alert(1)', "a.example", "Quoted address"),
        (6, at(2, 22), "", "", "News of turkey"),
        **{"stream": "default", "slot": at(1, 21), "precedence": 0, "dated": True, "snippet": ""},
    )
    insert(
        connection,
        "event_documents",
        "event_id document_id relevance is_copy",
        ("edam", 3, 0.7, False),
        ("edam", 2, 0.9, True),
        ("edam", 1, 0.9, False),
        ("ehostile", 4, 0.9, False),
        ("ehostile", 5, 0.5, False),
    )


def _clicks(connection):
    insert(
        connection,
        "click_events",
        "id label first_day peak_day last_day days length period provisional users strength",
        ("emap", "dam burst map", may(2), may(3), may(4), 3, "week", "in", False, 40, 0.6),
        ("erecipes", "turkey recipes", may(3), may(3), may(3), 1, "day", "after", True, 9, 0.2),
        **{"stream": "default", "month": may(1), "expected_users": 2.5, "reason": "Far more users than usual."},
    )
    insert(
        connection,
        "click_event_queries",
        "event_id rank query is_phrase users dominating closeness",
        ("emap", 1, "dam burst map", False, 30, True, 1.0),
        ("emap", 2, HOSTILE, True, 12, False, 0.5),
        ("erecipes", 1, "turkey recipes", False, 9, True, 1.0),
    )
    pages = [("emap", 1, "https://maps.example/", 25, 1.5), ("emap", 2, "data:text/html,<b>", 3, None)]
    insert(connection, "click_event_pages", "event_id rank page users result_rank", *pages)
    edges = [("cover", 0.8), ("session", 0.4)]
    insert(
        connection,
        "click_event_edges",
        "kind weight",
        *edges,
        event_id="emap",
        query="dam burst map",
        other_query=HOSTILE,
    )
    days = [("emap", may(day), users) for day, users in [(1, 1), (2, 10), (3, 25), (4, 8), (6, 0)]]
    days += [("erecipes", may(2), 1), ("erecipes", may(3), 9)]
    insert(connection, "click_event_days", "event_id day users", *days, expected_users=0.75)
    strengths = [("2024-05-02", 0.25), ("2024-05-03", 0.75)]
    insert(
        connection,
        "click_event_strengths",
        "starts strength",
        *strengths,
        event_id="emap",
        rank=1,
        query=HOSTILE,
        page=HOSTILE,
    )
    insert(
        connection,
        "click_unmet_searches",
        "stream month query first_day last_day users expected_users clicking_users",
        ("default", may(1), "sandbags", may(2), may(3), 14, 0.5, 1),
    )
