"""What ordinary logs hold besides events: crowds, wrong dates, keystrokes, seasons, growth and the site's own links."""

import doctest
from datetime import date, timedelta
from math import cos, exp, pi

import numpy as np
import pytest

from eventdetect import engine
from eventdetect.clicks.eco import bursts, pruning, similarity
from tests.clicks.logs import APRIL, MARCH, MAY, Log, days

DAY = date(2024, 3, 12)
PAGE = "https://news.example/story"


def test_the_worked_example_of_the_burst_test():
    assert doctest.testmod(bursts) == (0, 4)


@pytest.mark.parametrize("hours", [1, 2, 12])
def test_known_users_who_crowd_an_hour_in_varied_words_are_no_crawler(tmp_path, hours):
    log = Log()
    words = ["quake", "tremor", "earthquake", "shaking", "seismic", "richter", "aftershock", "epicentre"]
    for n in range(400):
        log.search(f"topic{n % 40}", MARCH + timedelta(n % 10), user=f"regular{n}")
        log.search(f"{words[n % 8]} rare{n}", DAY, PAGE, user=f"regular{n}", second=n * 9 * hours)
    assert [event.users for event in log.events(tmp_path)] == [400]


def test_a_log_without_times_has_no_crowded_hours(tmp_path):
    log = Log()
    for n in range(12):
        log.burst(f"name{n}", DAY, [40], PAGE)
    log.rows = [(user, query, time.replace(hour=0), *rest) for user, query, time, *rest in log.rows]
    assert len(log.labels(tmp_path)) == 1


@pytest.mark.parametrize(
    "strays",
    [
        {date(1999, 1, 1): 1},
        {date(1970, 1, 1): 200},
        {date(2024, 1, 20): 1, date(2024, 2, 2): 2},
        {date(2024, 3, 30): 1},
        {APRIL: 1, MAY: 2},
        {date(2025, 3, 19): 1},
        {date(2025, 3, 19): 200},
        dict.fromkeys(days(date(2025, 3, 1), 5), 1),
    ],
)
def test_stray_dates_change_no_event(tmp_path, strays):
    log = Log(count=19).burst("fading", MARCH, [30, 15, 8], PAGE).burst("growing", date(2024, 3, 17), [8, 15, 30])
    expected = log.events(tmp_path)
    assert [(event.label, event.provisional) for event in expected] == [("growing", True), ("fading", False)]
    for day, rows in strays.items():
        log.burst("topic1", day, [rows])
    assert sorted(log.events(tmp_path), key=repr) == sorted(expected, key=repr)


def test_an_event_at_the_start_of_a_log_that_resumes_is_kept(tmp_path):
    log = Log(first=date(2023, 6, 1), count=10)
    log.rows += Log(count=20).burst("fading", MARCH, [30, 15, 8]).rows
    assert log.labels(tmp_path) == ["fading"]


@pytest.mark.parametrize(("seconds", "sample"), [(0, 50_000), (1, 500)])
def test_search_as_you_type_gives_whole_names(tmp_path, monkeypatch, seconds, sample):
    monkeypatch.setattr(pruning, "SAMPLE_ROWS", sample)
    log = Log().burst("gears of war", DAY, [40, 20], PAGE).burst("dead island", DAY + timedelta(9), [40, 20], "/island")
    typed, log.rows = log.rows, []
    for user, query, time, page, rank in typed:
        last = len(query) - (log.random.choice([0, 2, 2]) if " " in query else 0)  # Many stop at the result.
        for n in range(2, last + 1):
            log.rows.append((user, query[:n], time + timedelta(seconds=n * seconds), page if n == last else None, rank))
    assert log.labels(tmp_path) == ["dead island", "gears of war"]


def test_a_year_of_smooth_seasons_holds_only_its_events(tmp_path):
    first, random = date(2023, 1, 1), np.random.default_rng(0)
    log = Log(first, 365)
    for n in range(12):
        peak, height, width = 30 * n, (4, 12, 30)[n % 3], (25, 40)[n % 2]
        bell = [height * exp(-(((day - peak) / width) ** 2) / 2) + 0.3 for day in range(365)]
        wave = [height / 4 * (1 + cos(2 * pi * (day - peak) / 365)) for day in range(365)]
        log.burst(f"season{n}", first, random.poisson(bell if n % 4 else wave))
    log.burst("season5", date(2023, 5, 20), [120, 60]).burst("eclipse", date(2023, 8, 30), [10, 20, 30, 10])
    found = [(event.label, event.peak_day) for event in log.events(tmp_path)]
    assert found == [("season5", date(2023, 5, 20)), ("eclipse", date(2023, 9, 1))]


@pytest.mark.parametrize("change", [date(2024, 3, 8), date(2024, 3, 14), APRIL])
@pytest.mark.parametrize("rises", [True, False])
def test_a_twelvefold_change_in_traffic_hides_nothing(tmp_path, change, rises):
    log = Log(count=40).burst("early", date(2024, 3, 4), [40, 20]).burst("late", date(2024, 4, 4), [40, 20])
    for day in days(MARCH, 40):
        log.steady(day, 660 * ((day >= change) == rises))
    assert log.labels(tmp_path) == ["early", "late"]


def test_a_later_rise_in_traffic_does_not_move_an_events_peak(tmp_path):
    log = Log(count=61).burst("eclipse", DAY, [40, 20, 10, 8, 8] + [70] * 4)
    for day in days(DAY + timedelta(5), 45):
        log.steady(day, 660)
    assert [event.peak_day for event in log.events(tmp_path)] == [DAY]


def test_expected_is_what_the_weeks_before_predict_and_adds_up_the_chart(tmp_path):
    log = Log(count=92).burst("fifa 12", MARCH, [10] * 35 + [30, 150, 60, 30], PAGE)  # And then never again.
    [event] = log.events(tmp_path)
    during = [day for day in event.series if event.first_day <= day.day <= event.last_day]
    assert event.expected_users == pytest.approx(sum(day.expected_users for day in during), abs=0.05)
    assert event.expected_users == pytest.approx(10 * event.days, rel=0.3)
    assert event.times_usual == pytest.approx(event.users / event.expected_users, abs=0.1)
    assert event.reason == f"{event.times_usual} times usual, peaking on 6 April"


def test_a_campaign_link_is_told_from_typing(tmp_path):
    log = Log()
    for n in range(5):
        log.burst("autumn deals on screens", DAY, [8, 4], f"/screen{n}")
        log.burst("mount orla eruption", DAY + timedelta(5), [8, 4], f"/news{n}")
    log.burst("mount orla", DAY + timedelta(5), [6, 3], "/news0").burst("sale_tv_0320", DAY + timedelta(9), [20], "/tv")
    log.burst("starfall odyssey", DAY + timedelta(14), [30], "/starfall")
    tagged = [event.label for event in log.events(tmp_path) if event.campaign]
    assert sorted(tagged) == ["autumn deals on screens", "sale_tv_0320"]


@pytest.mark.parametrize("secret", ["jo@mail.example", "call 415 555 0123", "4111 1111 1111 1111"])
def test_personal_details_in_old_files_are_never_shown(tmp_path, secret):
    log = Log().burst(secret, DAY, [40]).burst("eclipse", DAY, [30], "/profile?of=jo@mail.example")
    [event] = log.events(tmp_path)
    assert (event.label, event.pages, event.strengths) == ("eclipse", [], [])


def test_duckdb_has_nowhere_to_spill_queries():
    assert engine.connect().sql("SELECT current_setting('temp_directory')").fetchall() == [("",)]


def test_one_name_written_in_other_ways():
    topics = [["xbox"], ["rocksmith 2"], ["modern warfare 3", "xbox modern"], ["rock smith"], ["mw3"], ["warfare"]]
    assert list(zip(*similarity.same_names(topics, 100), strict=True)) == [(1, 3), (2, 4), (2, 5)]
