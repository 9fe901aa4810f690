"""What is an event and what is not."""

from collections import defaultdict
from datetime import date, timedelta

import pytest

from eventdetect.sample import clicks as sample
from tests.clicks.logs import APRIL, MARCH, Log, days

DAY = date(2024, 3, 12)
PAGE = "https://news.example/story"


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_an_event_has_its_days_queries_pages_graph_and_strengths(tmp_path, preset):
    log = Log().burst("solar eclipse", DAY, [10, 30, 10], PAGE).burst("solar eclipse glasses", DAY, [2, 6, 2], PAGE)
    for n in range(6):
        log.search("solar eclipse", DAY, PAGE, user=f"both{n}", second=100)
        log.search("solar eclipse glasses", DAY, "https://news.example/glasses", user=f"both{n}", second=200)
    [event] = log.events(tmp_path, preset=preset, rule_confidence=0.3)
    assert (event.label, event.users, event.length, event.period) == ("solar eclipse", 66, "day", "in")
    assert [event.first_day, event.peak_day, event.last_day] == days(DAY, 3)
    assert [(query.query, query.users) for query in event.queries] == [
        ("solar eclipse", 56),
        ("solar eclipse glasses", 16),
    ]
    assert [(page.page, page.users, page.result_rank) for page in event.pages] == [
        (PAGE, 66, 1),
        ("https://news.example/glasses", 6, 1),
    ]
    assert {edge.kind for edge in event.edges} == {
        "phrase" if preset == "default" else "session",
        *(() if preset == "default" else ["similarity"]),
    }
    assert [day.users for day in event.series] == [0] * 7 + [18, 36, 12] + [0] * 7
    top = {strength.starts: strength.strength for strength in event.strengths if strength.rank == 1}
    assert top["2024-03-13"] == pytest.approx(30 / 56, abs=1e-4)
    assert sum(top.values()) == pytest.approx(1, abs=1e-3)
    assert 0 < event.strength < 1
    assert event.reason == "66 users where there are usually next to none, peaking on 13 March"


@pytest.mark.parametrize(
    ("granularity", "first", "count"), [("hour", "2024-03-05 00:00", 360), ("week", "2024-03-04", 3)]
)
def test_granularity_sets_the_strength_vectors(tmp_path, granularity, first, count):
    [event] = Log().burst("eclipse", DAY, [20], PAGE).events(tmp_path, granularity=granularity)
    assert (event.strengths[0].starts, len(event.strengths)) == (first, count)


def test_five_users_with_five_different_queries_are_an_event(tmp_path):
    [event] = Log().burst("comet halley {}", DAY, [5]).events(tmp_path)
    assert [(query.query, query.is_phrase, query.users) for query in event.queries] == [("comet halley", True, 5)]


def test_a_phrase_counts_all_its_rare_queries(tmp_path):
    [event] = Log().burst("{} comet halley", DAY, [300]).events(tmp_path)
    assert [(query.query, query.users) for query in event.queries] == [("comet halley", 300)]


def test_a_word_gathers_its_queries_and_a_page_gathers_other_names(tmp_path):
    log = Log()
    for query in ["easter", "easter eggs", "easter baskets", "easter recipes"]:
        log.burst(query, DAY, [3, 6, 9], f"https://crafts.example/{query}")
    log.burst("oscars", DAY, [9, 18], PAGE).burst("academy awards", DAY, [3, 6], PAGE)
    assert log.labels(tmp_path) == ["easter", "oscars"]


def test_a_page_that_many_topics_lead_to_joins_nothing(tmp_path):
    log = Log().burst("oscars", DAY, [20], PAGE).burst("eclipse", DAY, [20], PAGE).burst("{}", MARCH, [8] * 31, PAGE)
    assert [(e.label, e.pages[0].page) for e in log.events(tmp_path)] == [("eclipse", PAGE), ("oscars", PAGE)]


def test_topics_that_share_a_word_but_not_their_days_stay_apart(tmp_path):
    log = Log(count=61).burst("just dance 3", DAY, [9] * 7).burst("dance central", DAY + timedelta(8), [9] * 7)
    assert log.labels(tmp_path) == ["dance central", "just dance 3"]


def test_synonyms_are_one_topic(tmp_path):
    log = Log().burst("locust", DAY, [15]).burst("gears of war", DAY, [20])
    assert log.labels(tmp_path) == ["gears of war", "locust"]
    assert log.labels(tmp_path, synonyms=[["gears of war", "locust"]]) == ["gears of war"]


def test_text_without_spaces(tmp_path):
    log = Log()
    for ending in ["速報", "震度", "被害", "津波", "場所", "今日", "原因", "情報"]:
        log.burst(f"能登地震{ending}", DAY, [2])
    assert log.labels(tmp_path, language="ja") == ["能登地震"]


def test_a_topic_with_two_bursts_is_two_events(tmp_path):
    log = (
        Log()
        .burst("strike", MARCH, [1] * 31)
        .burst("strike", date(2024, 3, 6), [60, 40])
        .burst("strike", date(2024, 3, 20), [20, 15])
    )
    events = log.events(tmp_path)
    assert [(event.first_day.day, event.last_day.day) for event in events] == [(6, 7), (20, 21)]
    assert events[0].id != events[1].id


def test_the_sample_has_events_of_each_period_and_nothing_else(tmp_path):
    log = Log(count=0)
    log.rows = [(user, query, time, page or None, rank) for user, query, time, page, rank in sample.rows()]
    events = {event.label: event for event in log.events(tmp_path)}
    assert {label: (event.period, event.provisional) for label, event in events.items()} == {
        "harbour lights festival": ("before", False),
        "starfall odyssey": ("in", False),
        "mount orla eruption": ("in", False),
        "easter": ("in", False),
        "brewmate kettle recall": ("in", False),
        "riverside marathon": ("after", True),
    }
    orla = events["mount orla eruption"]
    assert (orla.first_day, orla.last_day, orla.length) == (date(2024, 3, 12), date(2024, 3, 15), "week")
    assert [search.query for search in orla.unmet_searches] == ["mount orla evacuation map"]
    assert events["easter"].length == "month"


def robot(log):
    for n in range(600):
        log.search(f"cheap pills {n % 250}", DAY, PAGE, user="robot")


def a_few_robots(log):
    for n in range(10 * 250):
        log.search(f"cheap pills {n // 10}", DAY, PAGE, user=f"robot{n % 10}")


def crawler_with_new_ids(log):
    for n in range(300):
        log.search(f"product{n % 15}", DAY, PAGE, second=7200 + n)


def obsessed_users(log):
    for day in days(DAY, 6):
        for n in range(40):
            log.search(f"barometer {n}", day, PAGE, user=f"fan{n % 4}")


def weekends(log):
    for day in days(MARCH, 61):
        log.burst("farmers market", day, [log.random.randint(25, 45) if day.weekday() >= 5 else 1])
        log.burst("church times", day, [log.random.randint(3, 9) if day.weekday() == 6 else 0])


def gap(log):
    log.rows = [row for n, row in enumerate(log.rows) if not 5 <= row[2].day <= 18 or n % 50 == 0]


def busy_day(log):
    log.steady(DAY, 600)


def steady_topic_stops(log):
    log.burst("old catalogue", MARCH, [8] * 24)


def navigation(log):
    log.burst("web mail", MARCH, [10] * 61, "http://www.webmail.example/").burst(
        "web mail", DAY, [50], "http://www.webmail.example/"
    )


@pytest.mark.parametrize(
    "add",
    [
        robot,
        a_few_robots,
        crawler_with_new_ids,
        obsessed_users,
        weekends,
        gap,
        busy_day,
        steady_topic_stops,
        navigation,
    ],
)
def test_no_event(tmp_path, add):
    log = Log(count=61)
    add(log)
    assert log.labels(tmp_path) == []


def test_an_event_may_fill_one_hour_and_lead_to_its_own_site(tmp_path):
    log = Log()
    for n in range(200):
        log.search("kentucky derby", DAY, "http://www.kentuckyderby.example/", second=7200 + n)
    assert log.labels(tmp_path) == ["kentucky derby"]


def test_an_event_of_several_names_may_fill_one_hour(tmp_path):
    log = Log()
    for n in range(200):
        log.search(
            ["oscars", "oscars", "academy awards", "red carpet", "best picture"][n % 5], DAY, PAGE, second=7200 + n
        )
    assert log.labels(tmp_path) == ["oscars"]


def test_ignored_queries_are_left_out(tmp_path):
    log = Log().burst("spring_sale_tv", DAY, [30]).burst("spring (rain)", DAY + timedelta(9), [30])
    assert log.labels(tmp_path, ignore_queries=["Spring_*"]) == ["spring (rain)"]
    assert log.labels(tmp_path, ignore_queries=["*"]) == []


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("queries", [["one"], ["?!"], ["a", "b"], ["same"] * 40])
def test_a_tiny_log_has_no_event(tmp_path, queries, preset):
    log = Log(count=0)
    for n, query in enumerate(queries):
        log.search(query, DAY + timedelta(n % 2))
    assert log.labels(tmp_path, preset=preset) == []


def random_log(seed):
    """Bursts of all sizes, some across the month's end, of queries and pages with one, two and many users."""
    log = Log(count=61, seed=seed)
    for number in range(6):
        first = APRIL + timedelta(log.random.randint(-9, 3))
        for variant in range(8):
            users = [log.random.choice([0, 1, 1, 2, 4]) for _ in range(log.random.randint(1, 4))]
            query = log.random.choice([f"story{number} word{variant}", f"story{number} {{}}", f"the story{number}"])
            log.burst(query, first, users, log.random.choice([None, f"https://news.example/{number}/{variant % 5}"]))
        for _ in range(9):
            log.search(
                f"story{number} my secret", first, "https://private.example/", user=f"one of {log.random.randrange(2)}"
            )
    return log


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_shown_had_three_users(tmp_path, seed):
    log = random_log(seed)
    users = defaultdict(set)
    for user, query, _, page, _ in log.rows:
        for key in (query, page, (query, page)):
            users[key].add(user)
    events = log.events(tmp_path)
    assert len(events) >= 4
    for event in events:
        phrases = [event.label, *(query.query for query in event.queries if query.is_phrase)]
        assert all(len({row[0] for row in log.rows if phrase in row[1]}) >= 3 for phrase in phrases)
        assert all(len(users[query.query]) >= 3 for query in event.queries if not query.is_phrase)
        assert all(len(users[page.page]) >= 3 for page in event.pages)
        assert not any(word in repr(event) for word in ("secret", "private", "rare"))


@pytest.mark.parametrize(("seed", "preset"), [(3, "default"), (4, "default"), (5, "paper")])
def test_order_repeats_and_user_ids_change_nothing(tmp_path, seed, preset):
    log = random_log(seed)
    expected = log.events(tmp_path, preset=preset)
    log.rows = [(f"other {user}", *rest) for user, *rest in log.rows + log.rows[::3]]
    log.random.shuffle(log.rows)
    assert expected
    assert log.events(tmp_path, preset=preset) == expected


def test_shuffled_times_give_no_event(tmp_path):
    log = random_log(6)
    times = log.random.sample([row[2] for row in log.rows], len(log.rows))
    log.rows = [(*row[:2], time, *row[3:]) for row, time in zip(log.rows, times, strict=True)]
    assert log.labels(tmp_path) == []


@pytest.mark.parametrize(("apart", "baseline"), [(6, 0), (10, 0), (14, 1), (21, 0), (28, 2)])
def test_two_like_bursts_are_two_events_however_quiet_the_topic(tmp_path, apart, baseline):
    log = Log(count=92).burst("strike", MARCH, [baseline] * 92).burst("strike", DAY, [20, 15])
    log.burst("strike", DAY + timedelta(apart), [20, 15])
    assert sorted(((event.first_day - DAY).days, event.days) for event in log.events(tmp_path)) == [(0, 2), (apart, 2)]


def test_a_burst_at_a_months_end_is_not_swallowed_by_the_next_one(tmp_path):
    log = Log(count=61).burst("strike", date(2024, 3, 30), [15, 15]).burst("strike", date(2024, 4, 6), [60, 40])
    assert sorted(event.first_day for event in log.events(tmp_path)) == [date(2024, 3, 30), date(2024, 4, 6)]


def test_an_event_that_builds_up_from_the_logs_first_day(tmp_path):
    log = Log(count=61).burst("shamrock parade", MARCH, [2] * 12 + [3, 4, 5, 6, 12])
    assert [(event.peak_day.day, event.period) for event in log.events(tmp_path)] == [(17, "in")]
