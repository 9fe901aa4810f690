"""The paper's formulas, on numbers worked by hand."""

from datetime import date
from math import log, sqrt

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

from eventdetect.clicks.eco import (
    association_rules,
    bipartite_graph,
    bursts,
    clustering,
    pruning,
    ranking,
    similarity,
    tallies,
)
from eventdetect.clicks.eco.log import read_month
from eventdetect.clicks.eco.phrases import keywords
from eventdetect.clicks.eco.sessions import ACTION, read_sessions
from eventdetect.clicks.eco.window import Window
from eventdetect.settings import stream_settings
from tests.clicks.logs import APRIL, MARCH, Log, days

DEFAULTS = stream_settings({})
PAIR = np.array([0]), np.array([1])

# Table 3, with its four slips mended, and Table 4.
COOCCURRENCES = [
    [7000, 8700, 9900, 15100, 600, 0],
    [9200, 10500, 16900, 27400, 1000, 200],
    [300, 1500, 8200, 9300, 100, 0],
    [1000, 2900, 3500, 9600, 0, 0],
    [6100, 8300, 8500, 9500, 1200, 0],
]
STRENGTHS = [
    [169, 210, 239, 365, 14, 0],
    [141, 161, 259, 420, 15, 3],
    [15, 77, 422, 479, 5, 0],
    [58, 170, 205, 564, 0, 0],
    [181, 247, 252, 282, 35, 0],
]


def test_table_3_gives_table_4():
    assert (bipartite_graph.strengths(np.array(COOCCURRENCES)) * 1000).astype(int).tolist() == STRENGTHS


def test_the_pairs_of_table_3_rise_and_fall_together_but_not_with_their_reverse():
    daily = np.repeat([*COOCCURRENCES, COOCCURRENCES[3][::-1]], 7, axis=1).astype(float)
    together = clustering.evolution(daily, np.ones(42), np.zeros(5, int), np.arange(1, 6))
    assert (together >= DEFAULTS.clicks.evolution_min).tolist() == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("granularity", "start"),
    [("hour", "2024-03-13T15"), ("day", "2024-03-13"), ("week", "2024-03-11"), ("month", "2024-03")],
)
def test_collections(granularity, start):
    assert str(bipartite_graph.collections(np.array(["2024-03-13T15:40"], "datetime64[s]"), granularity)[0]) == start


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("easter", "easter eggs", (1 / 2 + 1 / 2) / 2),
        ("easter eggs", "egg easter", (1 + 0) / 2),
        ("the gears of war", "gears war 3", (2 / 3 + 2 / 3) / 2),
        ("modern warfare", "modern warefare", 1),
        ("nhl 12", "nfl 12", 1 / 2),
        ("gow 3", "gears of war 3", 1),
        ("gown", "gears of war", 0),
        ("the who", "who the", 1 / 2),
    ],
)
def test_content_similarity(one, other, expected):
    settings = stream_settings({"clicks": {"synonyms": [["Gears of War", "gow"]]}})
    words = similarity.respell(keywords(pa.array([one, other]), settings))
    assert similarity.content(words, 2, *PAIR) == pytest.approx([expected])


def test_feedback_similarity():
    pages = csr_array(np.array([[3.0, 4, 0, 0], [1, 0, 2, 2]]))
    assert similarity.feedback(pages, *PAIR) == pytest.approx([3 / (5 * sqrt(9)) * (1 / 3)])


def test_sessions_end_after_thirty_minutes_without_any_action(tmp_path):
    clicks = Log(count=0)
    for query, minute in [("a", 0), ("between", 30), ("b", 60), ("c", 91)]:
        clicks.search(query, MARCH, user="one", second=minute * 60)
    clicks.search("d", MARCH, user="two", second=91 * 60)
    window = _window(clicks, tmp_path)
    searches = window.on_days(slice(None))
    searches = searches[np.array(window.texts(searches["query"]).to_pylist()) != "between"]
    actions, places = read_sessions(window, searches, 30).of(searches)
    session = dict(zip(window.texts(searches["query"][places]).to_pylist(), actions["session"], strict=True))
    assert session["a"] == session["b"]
    assert len({session["b"], session["c"], session["d"]}) == 3


def test_a_page_has_one_visit_for_each_user_and_day_whatever_the_query_or_month(tmp_path):
    clicks = Log(count=0)
    for _ in range(2):  # A repeated row.
        clicks.search("wanted", MARCH, "/page", user="one", second=0)
    for day in (MARCH, MARCH.replace(day=5), APRIL, APRIL.replace(day=9), APRIL.replace(day=20)):
        clicks.search("other", day, "/page", user="one")
        clicks.search("other", day, "/elsewhere", user="one")
    window = _window(clicks, tmp_path)
    searches = window.on_days(slice(None))
    sessions = read_sessions(window, searches[np.array(window.texts(searches["query"]).to_pylist()) == "wanted"], 30)
    assert (len(sessions.actions), sessions.pages, sessions.visits.tolist()) == (1, ["/page"], [5])
    assert sessions.spread.tolist() == [(APRIL.replace(day=9) - MARCH.replace(day=5)).days]


@pytest.mark.parametrize("length", [31, 34, 40, 45])
def test_a_week_counts_each_user_once_wherever_the_month_ends(tmp_path, length):
    clicks = Log(count=length)
    for day in days(MARCH, length):
        for user in ("ann", "bob", f"once on {day}"):
            clicks.search("daily", day, "/page" if user == "ann" else None, user=user)
    [daily] = (row for row in tallies.week_queries(_window(clicks, tmp_path), 1) if row.query == "daily")
    assert (daily.users, daily.users_before, daily.clicking_users) == (2 + 7, 2 + 7, 1)


def _window(clicks, folder):
    return Window([read_month(month, files, DEFAULTS) for month, files in sorted(clicks.parquet(folder).items())])


def test_a_rule_needs_support_from_several_users_and_confidence():
    sessions = [(user, (0, 1)) for user in (1, 2, 3)] + [(4, (0,)), (5, (1,)), (6, (1,))] + [(7, (2, 3))] * 5
    rows = [(query, user, number) for number, (user, asked) in enumerate(sessions) for query in asked]
    actions = np.ones(len(rows), ACTION)
    queries, actions["user"], actions["session"] = np.array(rows).T
    assert [part.tolist() for part in association_rules.rules(queries, actions, 4, 3, 0.5)] == [[0], [1], [3 / 4]]
    assert not len(association_rules.rules(queries, actions, 4, 3, 0.8)[0])


def test_low_support_pairs_are_pruned():
    assert pruning.low_support(csr_array(np.array([[99, 1], [1, 1]]))).toarray().tolist() == [[99, 0], [1, 1]]


def test_evidence_is_the_binomial_log_likelihood_ratio():
    assert bursts.evidence(np.array(8), np.array(10), np.array(0.1), 2.5) == pytest.approx(8 * log(8) + 2 * log(2 / 9))
    assert bursts.evidence(np.array(2000), np.array(10_000), np.array(0.1), 2.5) == 0


def test_the_quick_screen_passes_what_the_burst_test_would_find():
    random = np.random.default_rng(0)
    traffic = random.uniform(50, 150, 92) * (random.random(92) > 0.05)
    rates = np.outer(10 ** random.uniform(-4, -1, 400), traffic)
    for rate in rates[:300]:
        start = random.integers(90)
        rate[start : start + random.integers(1, 25)] *= random.uniform(2, 30)
    daily = random.poisson(rates)
    found = np.array([bool(bursts.find(row, traffic, 10, 2.5)) for row in daily])
    passed = bursts.may_burst(daily, traffic, 10, 2.5)
    assert found.sum() > 100
    assert passed[found].all()
    assert passed[300:].sum() < 5


def test_ranking_on_a_path_with_a_node_apart():
    adjacent = np.zeros((6, 6), bool)
    for n in range(4):
        adjacent[n, n + 1] = adjacent[n + 1, n] = True
    assert np.flatnonzero(ranking.dominating_set(adjacent)).tolist() == [1, 2, 3, 5]
    assert ranking.closeness(adjacent)[[2, 5]] == pytest.approx([(1 + 1 + 1 / 2 + 1 / 2) / 5, 0])


def test_a_window_is_fixed_in_the_calendar():
    logged = [date(2023, 9, 1), date(2023, 11, 1), date(2024, 1, 1), date(2024, 2, 1)]
    assert DEFAULTS.clicks.window(logged[2], logged) == logged[1:3]
