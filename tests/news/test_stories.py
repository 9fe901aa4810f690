"""What the default makes of the kinds of story and source that users have."""

import re

import pytest

from eventdetect.news.online import assignment, detector
from eventdetect.reading import verdicts
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Workspace
from tests.news.world import World, queries_of


@pytest.fixture
def stream(home):
    return Workspace().stream()


@pytest.fixture
def world():
    world = World()
    world.background(-240, 240, 300)
    return world


def test_queries_about_one_story_are_one_event_and_a_query_with_no_news_is_none(world, stream):
    world.story(0, "Orla Volcano", ["Orla", "volcano", "Orla volcano 2024"])
    world.story(6, "Pellmark")
    world.trend(0, "lottery", 48)
    assert queries_of(world.events(stream)) == [["Orla", "Orla volcano 2024", "volcano"], ["Pellmark"]]


def test_a_crowded_slot_is_compared_in_parts_and_its_stories_stay_whole(world, stream, monkeypatch):
    stories = [sorted([one, other, f"{one} {other}"]) for one, other in (world.words(2) for _ in range(12))]
    for queries in stories:
        world.story(0, max(queries, key=len), queries)
    assign, sizes = assignment.LiveEvents.assign, []

    def counted(live, slot, profiles, *rest):
        sizes.append(len(profiles))
        return assign(live, slot, profiles, *rest)

    monkeypatch.setattr(assignment.LiveEvents, "assign", counted)
    monkeypatch.setattr(detector, "COMPARED_AT_ONCE", 5)
    assert queries_of(world.events(stream)) == sorted(stories)
    assert max(sizes) == 5


def test_words_match_joined_or_apart_and_a_contest_matches_reports_that_name_both(world, stream):
    world.story(0, "Harwick beat Dunmere in Silver Bowl", ["Silverbowl", "Dunmere vs Harwick"])
    world.story(0, "Moonfest", ["moon fest"])
    assert queries_of(world.events(stream)) == [["Dunmere vs Harwick", "Silverbowl"], ["moon fest"]]


def test_a_sequels_number_is_needed_only_beside_a_single_word(world, stream):
    world.story(0, "Orla Calder and the Last Channel", ["Orla Calder 5", "Channel 4"])
    assert queries_of(world.events(stream)) == [["Orla Calder 5"]]


def test_a_teams_next_match_is_another_event(world, stream):
    football = world.words(3)
    world.story(0, "Harwick Dunmere", ["Harwick", "Harwick vs Dunmere"], topic=football + world.words(7))
    world.story(96, "Harwick Calder", ["Harwick", "Harwick vs Calder"], topic=football + world.words(7))
    assert queries_of(world.events(stream)) == [["Harwick", "Harwick vs Calder"], ["Harwick", "Harwick vs Dunmere"]]


def test_a_big_story_absorbs_a_satellite_whose_documents_it_holds(world, stream):
    world.story(0, "Orla", articles=45, topic=world.words(5))
    feat = " ".join(world.words(4)).title()
    world.documents += [world.article(9, f"Calder {feat} {word} at Orla") for word in world.words(3)]
    world.trend(13, "Calder", 9)
    assert queries_of(world.events(stream)) == [["Calder", "Orla"]]


def test_why_names_only_evidence_that_was_measured(world, stream):
    """These queries came with no headline and no volume, so nothing is known of their wording, topics or searches."""
    world.story(0, "Orla Volcano", ["Orla", "volcano"])
    world.events(stream)
    with stream.database.read() as connection:
        explained = [verdicts.explain(connection, Scope(stream.name, query=query)) for query in ("Orla", "volcano")]
    said = " ".join(reason for one in explained for sighting in one.sightings for reason in sighting.reasons)
    assert "Measures for its being a happening" in said
    assert "likeness of headlines" in said
    assert not re.search("wording|topic|section|searches|came with", said)


def test_two_happenings_of_one_kind_on_one_day_stay_apart(world, stream):
    quakes = world.words(3)
    world.story(0, "Orla earthquake", articles=40, topic=quakes + world.words(7))
    world.story(6, "Fenwold earthquake", articles=3, topic=quakes + world.words(7))
    assert queries_of(world.events(stream)) == [["Fenwold earthquake"], ["Orla earthquake"]]


def test_a_young_stream_does_not_take_common_words_for_bursts(stream):
    world = World()
    common = " ".join(world.words(6))
    for _ in range(3000):
        world.documents.append(world.article(world.random.uniform(0, 9), f"{common} {world.words(1)[0]}"))
    for name in world.words(10):
        world.story(9, f"{name.title()} {common}", [name])
    events = world.events(stream)
    assert len(events) == 10
    assert not any(event["keywords"][0] in common for event in events)


def test_a_stop_word_can_be_part_of_a_name(world, stream):
    world.story(0, "Man who saw the earthquake that rocks Orla", ["Orla", "The Rock", "what is Orla", "The Who"])
    assert queries_of(world.events(stream)) == [["Orla", "what is Orla"]]


def test_a_title_made_mostly_of_stop_words_does_not_match_its_one_other_word(world, stream):
    world.story(0, "Orla peace talk", ["Orla", "Talk to Me"])
    world.story(0, "Carry Me Over", ["carry me over"])
    assert queries_of(world.events(stream)) == [["Orla"], ["carry me over"]]


@pytest.mark.parametrize(("hours_before", "articles"), [(6, 1), (18, 2)])
def test_another_story_about_a_name_comes_after_the_events_own(world, stream, hours_before, articles):
    earlier = world.words(5)
    world.documents += [world.report(-hours_before, "Senator Vale", earlier) for _ in range(articles)]
    topic = world.story(0, "Senator Vale", hours=12, topic=world.words(6))
    (event,) = world.events(stream)
    on_topic = [any(word in document["title"] for word in topic) for document in event["documents"]]
    assert on_topic[:6] == [True] * 6
    assert any(word in event["headline"] for word in topic)


def test_a_query_that_never_leaves_the_chart_does_not_weld_its_stories(world, stream):
    world.trend(0, "Senator Vale", 30 * 24)
    topics = [world.story(day * 24, "Senator Vale", articles=12) for day in range(0, 30, 5)]
    events = world.events(stream)
    assert len(events) == len(topics)
    for event, topic in zip(events, topics, strict=True):
        on_topic = [any(word in document["title"] for word in topic) for document in event["documents"]]
        assert sum(on_topic) >= 0.7 * len(on_topic)


def test_a_story_that_outgrows_its_preview_is_not_cut_in_two(world, stream):
    world.story(0, "Orla Prize", hours=12)
    topic = world.story(30, "Orla Prize", ["Orla Prize 2024"], articles=30, hours=42)
    world.story(54, "Orla Prize winner Calder", ["Calder"], topic=topic)
    (ceremony,) = (queries for queries in queries_of(world.events(stream)) if "Orla Prize 2024" in queries)
    assert "Calder" in ceremony


def test_a_steady_topic_is_dropped_once_it_has_stayed_on_the_chart(world, stream):
    topic = world.words(30)
    world.documents += [world.report(hour, "Weather", topic) for hour in range(-240, 240, 2)]
    world.trend(0, "weather", 240)
    assert sum(len(event["sightings"]) for event in world.events(stream)) <= 25  # Its first three days.


def test_unrelated_articles_that_share_a_word_are_no_event(world, stream):
    world.documents += [world.report(hour, "Champagne", world.words(4)) for hour in range(4)]
    world.trend(4, "Champagne", 24)
    assert world.events(stream) == []


def test_syndicated_copies_count_once(world, stream):
    article = world.report(0, "Orla", world.words(4))
    world.documents += [world.article(hour, article["title"], article["snippet"]) for hour in range(8)]
    world.trend(8, "Orla", 12)
    assert world.events(stream) == []


def test_wire_copies_do_not_crowd_out_a_story(world, stream):
    topic = world.story(0, "Orla", hours=6)
    wire = world.report(4, "Orla", topic)
    world.documents += [world.article(4 + n / 100, wire["title"], wire["snippet"]) for n in range(60)]
    world.queries.clear()
    world.trend(5, "Orla", 9)
    (event,) = world.events(stream)
    assert len({document["title"] for document in event["documents"]}) == 7


def test_a_last_stop_word_may_come_a_little_later_and_a_symbol_can_be_a_name(world, stream):
    world.story(0, "Chatterbox is down", ["Chatterbox down"])
    world.story(0, "C++ committee", ["C++", "C#", "C"])
    assert queries_of(world.events(stream)) == [["C++"], ["Chatterbox down"]]


@pytest.mark.parametrize("found", [3, 50])
def test_thin_and_dense_sources_with_nothing_but_hits(stream, found):
    """Three fixed headlines for a trend, or fifty new ones in every slot. Half do not show the query."""
    world, names = (
        World(),
        {"Orla": "Orla Volcano", "Volcano": "Orla Volcano", "Pellmark": "Pellmark", "Quill": "Quill"},
    )
    topics = {name: world.words(6) for name in names.values()}
    for query, name in names.items():
        world.trend(1, query, 24)
        for hour in range(1, 25 if found == 50 else 2, 3):
            titles = [world.report(hour - n / found, name * (n % 2), topics[name], False) for n in range(found)]
            world.hits.append((hour, query, titles))
    events = world.events(stream)
    assert queries_of(events) == [["Orla", "Volcano"], ["Pellmark"], ["Quill"]]
    assert sum(len(event["sightings"]) for event in events) == 4 * 8


@pytest.mark.parametrize(
    ("language", "queries", "titles"),
    [
        (
            "fr",
            ["eruption Orla", "Orla"],
            [
                "L'éruption de l'Orla force l'évacuation des villages",
                "Orla : les éruptions reprennent, six villages évacués",
                "Éruption du volcan Orla : les villages sous les cendres",
            ],
        ),
        (
            "ja",
            ["オルラ山", "噴火"],
            [
                "オルラ山が噴火し住民が避難",
                "オルラ山の噴火で住民に避難指示、空港閉鎖",
                "オルラ山噴火、火山灰で空港を閉鎖",
            ],
        ),
        (
            "ko",
            ["오를라", "화산 분화"],
            [
                "오를라의 화산이 분화해 주민들 대피",
                "오를라에서 화산 분화로 주민 대피령",
                "오를라 화산 분화에 대피",
            ],
        ),
        (
            "zh",
            ["奥拉火山", "火山喷发", "奥拉喷发"],
            ["奥拉火山喷发居民紧急撤离", "奥拉火山喷发导致机场关闭居民撤离", "奥拉火山喷发火山灰迫使机场关闭"],
        ),
    ],
)
def test_other_languages(world, home, language, queries, titles):
    world.documents += [world.article(hour, title) for hour, title in enumerate(titles)]
    for query in queries:
        world.trend(3, query, 12)
    [event] = world.events(Workspace().stream(language=language))
    assert queries_of([event]) == [sorted(queries)]
    assert len(event["documents"]) == 3


def test_ignored_queries_are_left_out(world, home):
    world.story(0, "Orla Promo", ["Orla", "PROMO orla"])
    assert queries_of(world.events(Workspace().stream(ignore_queries=["promo *"]))) == [["Orla"]]


@pytest.mark.parametrize("query", ["?!", "the", "vs", "2024", "x" * 500])
def test_odd_queries_and_empty_documents_do_no_harm(world, stream, query):
    world.documents += [world.article(0, ""), world.article(1, "The"), world.article(1, "the the", "?!")]
    world.story(0, "Orla")
    world.trend(0, query, 12)
    assert queries_of(world.events(stream)) == [["Orla"]]


def test_queries_with_no_documents_at_all(stream):
    world = World()
    world.trend(0, "Orla", 12)
    assert world.events(stream) == []
