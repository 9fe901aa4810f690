"""Following a story, on events that are written row by row."""

import pytest

from eventdetect.reading import following, reports
from eventdetect.slots import SLOT
from eventdetect.store import search_index
from tests.reading import newsroom
from tests.reading.newsroom import at

# Id, stream, hours after the start of May, query and keywords.
EVENTS = [
    ("ecrash", "US", 12, "alder derailment", "Alder train derails toxic evacuated"),
    ("esuit", "US", 24 * 3, "alder train lawsuit", "Alder derailment train lawsuit toxic"),
    ("eruling", "US", 24 * 5, "alder derailment ruling", "Alder derailment train toxic ruling"),
    ("efair", "US", 24 * 5, "alder", "Alder county fair opens"),
    ("eresigns", "US", 24 * 2, "nora vale", "Nora Vale resigns minister scandal"),
    ("ebaby", "US", 24 * 12, "nora vale", "Nora Vale baby son born"),
    ("epolice", "US", 12, "police", "police chase Ohio truck"),
    ("ebritain", "GB", 6, "alder train", "Alder train derailed toxic smoke"),
    ("easide", "GB", 18, "alder smoke", "smoke Alder toxic schools shut"),
    ("elate", "GB", 24 * 15, "alder train", "Alder train derailed toxic smoke"),
    ("ebobbies", "GB", 12, "police", "police pay London strike"),
    ("egerman", "DE", 21, "alder zug", "Alder Toxic Zug entgleist Train"),
]


def write(stream, events):
    with stream.database.write() as connection:
        for name in {name for _, name, *_ in events}:
            period = (name, at(1, 3), at(31, 0), {})
            newsroom.insert(connection, "streams", "stream first_slot last_slot settings", period, revision=0)
        for id, name, hours, query, keywords in events:
            slot = at(1, hours)
            newsroom.add_event(connection, id, query, slot, slot, stream=name, searches=20_000)
            day = {"stream": name, "slot": slot, "day": (slot - SLOT).date(), "status": "complete"}
            slots = newsroom.metadata.tables["slots"]
            if not connection.execute(slots.select().filter_by(stream=name, slot=slot)).first():
                connection.execute(slots.insert(), day)
            columns = "event_id rank query query_key sightings first_slot last_slot"
            newsroom.insert(connection, "event_queries", columns, (id, 1, query, query, 1, slot, slot))
            ranked = ((id, rank, word, 1 / rank**0.5) for rank, word in enumerate(keywords.split(), 1))
            newsroom.insert(connection, "event_keywords", "event_id rank keyword weight", *ranked)
            search_index.write(connection, name, "de" if name == "DE" else "en", "news", [id])


def related(database, id):
    with database.read() as connection:
        return following.related(connection, reports.event(connection, id))


def ids(rows):
    return [row["event_id"] for row in rows]


@pytest.mark.parametrize("order", [1, -1])
def test_a_story_and_its_echoes_in_whatever_order_they_were_stored(stream, order):
    write(stream, EVENTS[::order])
    suit, crash = related(stream.database, "esuit"), related(stream.database, "ecrash")
    assert (ids(suit.earlier), ids(suit.later), suit.elsewhere) == (["ecrash"], ["eruling"], [])
    assert (crash.earlier, ids(crash.later)) == ([], ["esuit", "eruling"])
    assert [(row["stream"], row["label"], row["timing"], row["size"]) for row in crash.elsewhere] == [
        ("GB", "alder train", "6 hours earlier", "20K+ searches"),
        ("DE", "alder zug", "9 hours later", "20K+ searches"),
    ]
    for only_a_name in ("eresigns", "epolice", "efair"):
        assert related(stream.database, only_a_name) == following.Related([], [], [])


@pytest.mark.parametrize(
    ("days", "section", "articles", "is_linked"),
    [(10, "incident", 1, True), (10, "sport", 1, False), (25, "incident", 1, False), (25, "incident", 20, True)],
)
def test_a_pause_casts_doubt_unless_both_events_were_well_reported(stream, days, section, articles, is_linked):
    write(stream, [EVENTS[0], ("esuit", "US", 12 + 24 * days, *EVENTS[1][3:])])
    with stream.database.write() as connection:
        connection.execute(newsroom.metadata.tables["events"].update().values(section=section, documents=articles))
    assert bool(related(stream.database, "ecrash").later) == is_linked


def test_the_same_query_for_other_news_is_no_story(stream):
    paper = "alder valley evening post"
    write(stream, [("eone", "US", 12, paper, "theft building site"), ("etwo", "US", 36, paper, "eclipse tonight")])
    assert related(stream.database, "eone").later == []


def test_words_that_many_events_have_are_weak_evidence(stream):
    write(stream, [(id, "US", 12, "storm warning", "storm warning severe tonight") for id in ("e0", "e1")])
    assert ids(related(stream.database, "e0").later) == ["e1"]
    with stream.database.write() as connection:
        terms = newsroom.metadata.tables["event_terms"]
        one = connection.execute(terms.select()).mappings().first()
        connection.execute(terms.insert(), [dict(one, event_id=f"other{number}") for number in range(1500)])
    assert related(stream.database, "e0").later == []


def test_news_and_clicks_find_each_other(filled_workspace):
    def elsewhere(id):
        return [
            (row["event_id"], row["timing"], row["size"]) for row in related(filled_workspace.database, id).elsewhere
        ]

    assert elsewhere("edam") == [("emap", "1 day later", "40 users")]
    assert elsewhere("emap") == [("edam", "1 day earlier", "6 sightings")]
    assert elsewhere("eturkey") == elsewhere("erecipes") == []


def test_one_word_is_enough_if_it_is_a_click_events_label(stream):
    newsroom.fill(stream)
    with stream.database.write() as connection:
        connection.exec_driver_sql("UPDATE click_events SET label = 'turkey' WHERE id = 'erecipes'")
    assert ids(related(stream.database, "erecipes").elsewhere) == ["eturkey"]
    assert ids(related(stream.database, "eturkey").elsewhere) == ["erecipes"]


def test_show_keeps_the_nearest_turns_and_counts_the_rest(stream, cli):
    write(stream, EVENTS)
    shown = cli("show", "eruling", "--limit", 1).stdout
    assert "earlier in this story" in shown
    assert "alder train lawsuit" in shown
    assert "ecrash" not in shown
    assert "and 1 more event" in shown
