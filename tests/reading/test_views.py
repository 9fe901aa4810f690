import shutil

import pytest
import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.reading import reports
from eventdetect.reading.reports import Scope
from eventdetect.store import views
from eventdetect.store.tables import metadata
from eventdetect.workspace import Workspace
from tests.reading import newsroom
from tests.reading.newsroom import HOSTILE, at, may

ALL = Scope("default")
DAM = Scope("default", events=["edam"])


def on(first, last=None):
    return Scope("default", may(first), may(last or first))


# For each view: a scope, some of its columns, and all the rows that the newsroom should give.
EXPECTED = {
    "news_events": (
        ALL,
        "event_id first_day peak_day last_day last_slot",
        [
            ("ehostile", may(4), may(4), may(4), at(4, 6)),
            ("eturkey", may(2), may(2), may(4), at(4, 3)),  # Midnight's slot belongs to the day that it ends.
            ("edam", may(1), may(2), may(3), at(3, 18)),
        ],
    ),
    "all_events": (
        on(4),
        "event_id kind interest is_open",
        [("ehostile", "news", 1, True), ("emap", "clicks", 40, False), ("eturkey", "news", 4, True)],
    ),
    "active_events": (ALL, "event_id last_slot", [("ehostile", at(4, 6)), ("eturkey", at(4, 3))]),
    "daily_brief": (
        ALL,
        "day event_id trend interest interest_before",
        [
            (may(4), "ehostile", "new", 1, 0),
            (may(4), "eturkey", "fading", 1, 2),  # It is gone from the day's last slot.
            (may(4), "emap", "fading", 8, 25),
            (may(3), "edam", "fading", 1, 4),
            (may(3), "eturkey", "steady", 2, 1),
            (may(3), "emap", "growing", 25, 10),
            (may(3), "erecipes", "new", 9, 1),
            (may(2), "edam", "fading", 4, 1),
            (may(2), "eturkey", "new", 1, 0),
            (may(2), "emap", "new", 10, 1),
            (may(1), "edam", "new", 1, 0),
        ],
    ),
    "event_days": (
        on(2, 3),
        "day place event_id attention sightings label headline headline_url section",
        [
            (may(3), 1, "edam", 2.0, 1, "Dam burst", "Valley evacuated", "https://a.example/3", "incident"),
            (may(3), 2, "eturkey", 2.0, 2, "turkey", "News of turkey", None, "business"),
            (may(2), 1, "edam", 11.0, 4, "Dam burst", "Dam bursts", "https://a.example/1", "incident"),
            (may(2), 2, "eturkey", 2.0, 1, "turkey", "News of turkey", None, "business"),
        ],
    ),
    "event_growth": (ALL, "slot event_id size size_before", [(at(2, 3), "edam", 11, 2)]),
    "top_events": (
        ALL,
        "event_id sightings burst_rate queries",
        [("eturkey", 4, 3.3, "turkey (4)"), ("edam", 6, 3.2, "Dam burst (4), alder valley (2)")],
    ),
    "events_by_duration": (
        on(2, 4),
        "min_days events sightings",
        [(0, 2, 5), (1, 1, 4), *((days, 0, 0) for days in (2, 3, 7, 14, 21, 28))],
    ),
    "event_timeline": (
        Scope("default", may(2), may(2), ["edam"]),
        "slot sightings attention best_rank documents",
        [(at(2, 3), 2, 11, 1, 30), (at(2, 6), 1, 2, 5, 10), (at(2, 9), 1, 2, 5, 10)]
        + [(at(2, hour), 0, 0, None, 0) for hour in (12, 15, 18, 21, 24)],
    ),
    "event_headlines": (
        DAM,
        "title url published_at",
        [("Dam bursts", "https://a.example/1", at(1, 20)), ("Valley evacuated", "https://a.example/3", at(2, 1))],
    ),
    "event_outlets": (
        DAM,
        "outlet documents copies first_published_at",
        [("a.example", 2, 0, at(1, 20)), ("B.example", 1, 1, at(1, 20))],
    ),
    "query_history": (
        Scope("default", query=" Alder  VALLEY"),
        "slot verdict assigned_id event_id similarity",
        [(at(2, 6), "joined", "eold", "edam", 0.8), (at(2, 3), "new", "eold", "edam", 0.499)],
    ),
    "filter_funnel": (
        on(2, 3),
        "day sightings few_documents not_cohesive no_burst too_spread low_confidence kept began joined repeated",
        [(may(3), 3, 0, 0, 0, 0, 0, 3, 0, 0, 3), (may(2), 10, 1, 1, 1, 1, 1, 5, 2, 2, 1)],
    ),
    "uncovered_queries": (
        ALL,
        "day query_key gap documents",
        [  # By bytes, not by the server's locale.
            (may(2), "turkey", "none of our own", 10),
            (may(2), "zebra", "few documents", 2),
            (may(2), "émile", "no documents", 0),
        ],
    ),
    "slot_health": (
        on(4),
        "slot status is_detected",
        [(at(4, 9), "complete", False), (at(4, 6), "complete", True), (at(4, 3), "complete", True)],
    ),
    "gaps": (
        ALL,
        "first_slot last_slot slots status reason",
        [
            (at(3, 21), at(3, 21), 1, "missing", "HTTP 503"),
            (at(3, 15), at(3, 15), 1, "partial", "one feed failed"),
            (at(3, 3), at(3, 12), 4, "missing", "HTTP 503"),
        ],
    ),
    "source_health": (
        ALL,
        "day source requests failures items last_success_at last_failure_at",
        [
            (may(4), "wiki", 1, 0, 0, None, None),
            (may(3), "Engine", 1, 0, 50, at(3, 19), None),
            (may(3), "trends", 3, 1, 19, at(3, 17), at(3, 1)),
        ],
    ),
    "click_events_by_month": (
        ALL,
        "month length period event_id is_provisional",
        [("2024-05", "day", "after", "erecipes", True), ("2024-05", "week", "in", "emap", False)],
    ),
    "click_queries": (
        on(4),
        "rank query users is_phrase is_dominating",
        [(1, "dam burst map", 30, False, True), (2, HOSTILE, 12, True, False)],
    ),
    "click_pages": (
        ALL,
        "page users result_rank",
        [("https://maps.example/", 25, 1.5), ("data:text/html,<b>", 3, None)],
    ),
    "click_series": (
        on(1, 2),
        "event_id day users is_during",
        [("emap", may(1), 1, False), ("emap", may(2), 10, True), ("erecipes", may(2), 1, False)],
    ),
    "unclicked_searches": (on(3), "query users clicking_users", [("sandbags", 14, 1)]),
    "same_happening": (
        ALL,
        "news_event_id click_event_id came_first linking_query",
        [("edam", "emap", "news", "Dam burst")],
    ),
}


def rows(database, name, scope, columns):
    with database.read() as connection:
        return [tuple(row[column] for column in columns.split()) for row in reports.read(connection, name, scope)]


def test_every_view_is_tested():
    with_their_features = {"change_feed", "rising_searches", "unanswered_searches"}
    assert set(views.catalogue()) == set(EXPECTED) | with_their_features


@pytest.mark.parametrize("name", EXPECTED)
def test_rows_in_against_rows_out(filled_workspace, name):
    scope, columns, expected = EXPECTED[name]
    found = rows(filled_workspace.database, name, scope, columns)
    assert found == expected
    assert [list(map(type, row)) for row in found] == [list(map(type, row)) for row in expected]
    assert rows(filled_workspace.database, name, Scope("other"), columns) == []


def test_every_column_is_documented_where_the_database_shows_it(filled_workspace):
    with filled_workspace.database.read() as connection:
        inspector = sa.inspect(connection)
        for view in views.catalogue().values():
            columns = inspector.get_columns(view.name)
            assert [column["name"] for column in columns] == list(view.columns)
            if connection.dialect.name == "postgresql":
                assert {column["name"]: column["comment"] for column in columns} == view.columns
            else:
                assert all(meaning in inspector.get_view_definition(view.name) for meaning in view.columns.values())


def test_a_small_change_in_clicks_is_steady(stream):
    newsroom.fill(stream)
    with stream.database.write() as connection:
        connection.exec_driver_sql("UPDATE click_event_days SET users = 20 WHERE day = '2024-05-04'")
    assert ("emap", "steady") in rows(stream.database, "daily_brief", on(4), "event_id trend")


def test_the_same_happening_crosses_streams_but_not_months(stream):
    newsroom.fill(stream)
    with stream.database.write() as connection:
        connection.exec_driver_sql("UPDATE click_events SET stream = 'shop', first_day = '2024-05-01'")
        connection.exec_driver_sql("UPDATE event_queries SET query_key = 'turkey recipes 2024' WHERE query = 'turkey'")
    expected = [("edam", "same day"), ("eturkey", "clicks")]
    for name in ("default", "shop"):
        assert rows(stream.database, "same_happening", Scope(name), "news_event_id came_first") == expected
    with stream.database.write() as connection:
        connection.exec_driver_sql("DELETE FROM click_event_days WHERE day < '2024-05-05'")
    assert rows(stream.database, "same_happening", ALL, "news_event_id") == []


@pytest.fixture
def folder(stream, tmp_path, monkeypatch):
    """A copy of sql/ in which one view is new and another is gone."""
    folder = shutil.copytree(views.FOLDER, tmp_path / "sql")
    (folder / "gaps.sql").unlink()
    (folder / "a_share.sql").write_text(
        "-- 100% new.\n-- Order: n\nSELECT\n  COUNT(*) AS n  -- It's 5%.\nFROM top_events"
    )
    monkeypatch.setattr(views, "FOLDER", folder)
    views.catalogue.cache_clear()
    yield folder
    views.catalogue.cache_clear()


def test_views_follow_their_files_and_leave_the_users_own(stream, folder):
    with stream.database.write() as connection:
        connection.exec_driver_sql("CREATE VIEW mine AS SELECT id FROM events")
    database = Workspace().database
    names = set(sa.inspect(database.engine).get_view_names())
    assert {"a_share", "mine"} <= names
    assert "gaps" not in names
    assert rows(database, "a_share", Scope(), "n") == [(0,)]


@pytest.mark.parametrize("either_database", ["postgres"], indirect=True)
def test_a_view_built_on_ours_is_not_dropped(stream, folder):
    with stream.database.write() as connection:
        connection.exec_driver_sql("CREATE VIEW mine AS SELECT * FROM gaps")
    with pytest.raises(EventDetectError, match="view mine depends on view gaps"):
        Workspace().stream()
    assert {"gaps", "mine", "top_events"} <= set(sa.inspect(stream.database.engine).get_view_names())


def test_the_manual_names_every_view_and_table():
    manual = "".join(page.read_text(encoding="utf-8") for page in views.FOLDER.parent.glob("docs/*.md"))
    assert [name for name in (*views.catalogue(), *metadata.tables) if f"`{name}`" not in manual] == []
