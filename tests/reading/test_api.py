import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import eventdetect
from eventdetect.sample import clicks, news

WEEK = {"first_day": "2024-03-10", "last_day": date(2024, 3, 14)}


@pytest.fixture(scope="module")
def news_files(tmp_path_factory):
    return news.write(tmp_path_factory.mktemp("sample"))


def frame(path):
    return pd.read_json(path, lines=True) if ".json" in path.name else pd.read_csv(path, keep_default_na=False)


def exported(cli, kind):
    return [json.loads(line) for line in cli("export", kind).stdout.splitlines()]


def test_news_events_are_those_of_the_command_line(news_files, cli, monkeypatch, tmp_path):
    cli("import", "queries", news_files[0])
    cli("import", "documents", news_files[1])
    cli("backfill", "--from", WEEK["first_day"], "--to", WEEK["last_day"])
    expected = exported(cli, "news")

    monkeypatch.setenv("EVENTDETECT_DB", f"sqlite:///{tmp_path}/not-to-be-touched.sqlite")
    queries, documents = map(frame, news_files)
    events = eventdetect.detect_news(queries.set_index("observed_at"), documents, keep=tmp_path / "kept", **WEEK)
    assert events["label"].str.contains("Orla").any()
    for name in ("id", "sightings", "documents"):
        assert events[name].tolist() == [event[name] for event in expected]
    assert str(events["start"].dt.tz) == "UTC"
    assert set(eventdetect.report("news_events", home=tmp_path / "kept")["event_id"]) == set(events["id"])
    assert not (tmp_path / "not-to-be-touched.sqlite").exists()
    with pytest.raises(eventdetect.EventDetectError, match="not empty"):
        eventdetect.detect_news(queries, documents, keep=tmp_path / "kept")


def test_click_events_follow_the_settings(tmp_path):
    log = frame(clicks.write(tmp_path)).astype({"query": object})
    log.loc[0, "query"] = 1923
    events = eventdetect.detect_clicks(log, settings={"ignore_queries": ["*easter*"]})
    assert events["label"].str.contains("orla").any()
    assert not events["label"].str.contains("easter").any()


def test_no_events_is_an_empty_frame_with_its_columns():
    log = pd.DataFrame({"user": [1], "query": ["dam"], "time": [pd.Timestamp("2024-05-01")], "page": [None]})
    assert eventdetect.detect_clicks(log)[["id", "label", "peak"]].empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "^clicks: no column for the time among 'user', 'query', 'page'$"),
        ({"settings": {"clicks": {"alpah": 1}}}, "alpha"),
        ({"timezone": "Mars"}, "Europe/London"),
    ],
)
def test_mistakes_name_their_cause(options, message):
    with pytest.raises(eventdetect.EventDetectError, match=message):
        eventdetect.detect_clicks(pd.DataFrame({"user": [1], "query": ["dam"], "page": ["a"]}), **options)


def test_a_report_as_a_frame(read):
    brief = eventdetect.report("daily_brief", first_day=pd.Timestamp("2024-05-02"), last_day="2024-05-02", event="eold")
    assert brief[["day", "trend", "interest"]].to_numpy().tolist() == [[pd.Timestamp("2024-05-02"), "fading", 4]]
    assert eventdetect.report("gaps", stream="other")["reason"].empty
    with pytest.raises(eventdetect.EventDetectError, match="no folder"):
        eventdetect.report("gaps", home="no/such/folder")


def test_importing_the_package_loads_no_library():
    loaded = subprocess.check_output([sys.executable, "-c", "import sys, eventdetect; print(*sys.modules)"], text=True)
    assert not {"pandas", "sqlalchemy"} & set(loaded.split())


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.lower().count("mount orla") >= 2
