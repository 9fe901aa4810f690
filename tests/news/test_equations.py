"""Hu, Sun and Lim's equations, on numbers worked by hand."""

from math import exp, sqrt

import numpy as np
import pyarrow as pa
import pytest

from eventdetect.news.online import detector, measures, rules, similarity
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.chart import Chart, Sighting
from eventdetect.news.online.comparison import Comparison, Pairs
from eventdetect.news.online.description import describe
from eventdetect.news.online.events import Event, Interest, Member, Report, summarise
from eventdetect.news.online.index import Index, analyse, codes
from eventdetect.news.online.vectors import Vectors, as_dict, lower_half
from eventdetect.settings import stream_settings
from eventdetect.text import analyser

PAPER = stream_settings({"news": {"preset": "paper-news"}}).news
DEFAULT = stream_settings({}).news
SLOT = 1000  # It ends at hour 3000.


def profile(query, titles, hours, settings=PAPER):
    """The one profile of a query at SLOT."""
    count, english = len(titles), analyser("en")
    times = {"slot": [hour // 3 + 1 for hour in hours], "published": [hour * 3600 for hour in hours]}
    texts = {"outlet": ["a.example"] * count, "title": titles, "snippet": [""] * count, "mangled": [False] * count}
    index = Index([analyse(pa.table({"id": range(count)} | times | texts), english)], english)
    chart = Chart([Sighting(SLOT, query, query, 1, None, 2999)])
    return next(
        detector.build_profiles(
            detector.Batch("s", range(SLOT, SLOT + 1), chart, [], index, english, rules.of(settings))
        )
    )


def packed(vector):
    terms = lower_half(codes(list(vector)))
    return Vectors(np.zeros(len(vector), int), terms, np.array(list(vector.values())), 1).packed()[0]


def event(id, slot, centroid, query="q", documents=(1,)):
    (term,) = as_dict(packed({query: 1}))
    made = Event(
        id,
        first=slot,
        last=slot,
        members=[Member(slot, packed(centroid), " ".join(centroid), frozenset(documents), slot * 3)],
        queries={query: Interest(query, term, packed({query: 1}), False, slot, slot, {slot: 0}, 1)},
        documents={document: Report(document, 0, False, 1, 1) for document in documents},
        arrivals=[slot * 3 - 1],
        sightings=1,
        sections=[1 / 8] * 8,
        topic=np.ones(1, np.float32).tobytes(),
        contests=0,
        with_headline=0,
        volume=0,
        timeline={slot: 1},
        confidence=1,
        headline=(0, documents[0]),
    )
    summarise([made])
    return made


def keywords(held):
    summarise([held])
    return dict(describe(held).keywords)


def compared(*parts):
    """The last is a profile, and the others are events."""
    return Comparison(parts, len(parts) - 1, parts[-1].last, np.ones((len(parts), 1), np.float32))


def pair(held, newer):
    return Pairs(compared(held, newer), np.array([1]), np.array([0]))


def assign(live, profile):
    return live.assign(profile.last, [profile], 1, rules.of(PAPER))[0]


# Each word is in two documents, so all weigh the same. "dam" matches (dam, burst) and (dam, flood).
TWO = (["burst flood", "dam burst", "dam flood"], [2980, 2985, 2992])


def test_equation_1_the_centroid_is_the_mean_of_unit_vectors():
    found = profile("dam", *TWO)
    centroid = dict(
        zip(found.index.spellings.take(found.cell_spellings()).to_pylist(), found.centroids(np.ones(2)), strict=True)
    )
    assert centroid == pytest.approx({"dam": 1 / sqrt(2), "burst": 0.5 / sqrt(2), "flood": 0.5 / sqrt(2)})


def test_equation_2_cohesiveness():
    # Each document's dot product with the centroid is 1/2 + 1/4, and the centroid's length is sqrt(3/4).
    assert measures.cohesiveness(profile("dam", *TWO)) == pytest.approx([0.75 / sqrt(0.75)])


def test_corrected_cohesiveness_gives_nothing_for_the_query_or_for_being_few():
    assert measures.corrected_cohesiveness(profile("dam", *TWO, DEFAULT), np.ones(2)) == pytest.approx([0])
    three = profile("dam", ["dam burst", "dam burst burst", "dam flood"], [2980, 2985, 2992], DEFAULT)
    assert measures.corrected_cohesiveness(three, np.ones(3)) == pytest.approx([1 / 3])  # One alike pair of three.


def test_equation_3_time_span():
    assert measures.time_span(profile("dam", *TWO)) == [7]


def test_a_profile_is_the_50_newest_matches_before_the_slots_end():
    found = profile("dam", [f"dam {n}" for n in range(70)], list(range(2940, 3010)))
    assert sorted(found.index.hours[found.match_documents]) == list(range(2950, 3000))


def test_the_default_judges_only_fresh_matches():
    titles, hours = ["dam plan", "dam burst", "dam flood"], [2800, 2990, 2992]
    assert measures.time_span(profile("dam", titles, hours)) == [192]
    assert measures.time_span(profile("dam", titles, hours, DEFAULT)) == [2]


def test_equation_4_content_similarity():
    assert pair(event("e", 0, {"a": 3, "b": 4}), event("p", 1, {"b": 12, "c": 5})).cosine("words") == pytest.approx(
        48 / 65
    )


def test_equations_5_and_6_novelty_is_against_the_most_alike_profile():
    assert measures.novelty({1, 2, 3, 4}, [{1}]) == 3 / 4  # As printed, it would be 3.
    assert measures.novelty({1, 2, 3, 4}, [{1}, {2, 3, 4, 5}, {9}]) == 1 / 4


def test_equation_7_the_centroid_forgets_profiles_outside_the_window():
    held = event("e", 0, {"old": 1.0})
    held.add_members(event("f", 80, {"middle": 0.3}), window=80)
    assert keywords(held).keys() == {"old", "middle"}
    held.add_members(event("g", 81, {"new": 0.4}), window=80)
    assert keywords(held) == pytest.approx({"new": 0.8, "middle": 0.6})


def test_a_merged_group_is_compared_as_the_sum_of_its_parts():
    groups = compared(event("e", 0, {"a": 3}), event("f", 0, {"b": 4}), event("p", 1, {"b": 1}))
    groups.merge(0, 1)
    assert Pairs(groups, np.array([2]), np.array([0])).cosine("words") == pytest.approx(4 / 5)


def test_equations_8_and_9_query_similarity_fades():
    held = event("e", 0, {"a": 3, "b": 4})
    assert similarity.similarity(pair(held, event("p", 16, {"b": 1}))) == pytest.approx(0.8 + exp(-1))
    assert similarity.similarity(pair(held, event("p", 16, {"b": 1}, query="other"))) == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("centroid", "documents", "verdict"),
    [
        ({"a": 5, "b": 12}, (1, 2), "new"),  # A cosine of 5/13, under 0.40.
        ({"a": 3, "b": 4}, (1, 9), "joined"),
        ({"a": 3, "b": 4}, (1, 2, 9), "repeat"),
    ],
)
def test_assignment(centroid, documents, verdict):
    held = event("e", 0, {"a": 1}, documents=(1, 2))
    assigned = assign(LiveEvents([held], PAPER), event("p", 1, centroid, "other", documents))
    assert assigned.verdict == verdict
    assert held.last == (0 if verdict == "new" else 1)
    assert ("b" in keywords(held)) == (verdict == "joined")


@pytest.mark.parametrize(("slot", "verdict"), [(79, "repeat"), (80, "new")])
def test_an_event_is_archived_after_ten_quiet_days(slot, verdict):
    live = LiveEvents([event("e", 0, {"a": 1})], PAPER)
    live.archive(slot)
    assert assign(live, event("p", slot + 1, {"a": 1})).verdict == verdict
