import csv
import io
import json
import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eventdetect import formats
from eventdetect.reading import exports
from eventdetect.workspace import Workspace
from tests.reading import newsroom
from tests.reading.newsroom import HOSTILE, at

CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def ids(result):
    return [line.split()[0] for line in result.stdout.splitlines()[1:]]


def test_export_news(read):
    dam, turkey, hostile = map(json.loads, read("export", "news").stdout.splitlines())
    assert list(dam) == exports.FIELDS["news"]
    assert (dam["start"], dam["end"]) == ("2024-05-01T21:00:00+00:00", "2024-05-03T18:00:00+00:00")
    assert dam["keywords"] == ["flood", "dam"]
    assert dam["sightings"][1:3] == [
        {"query": "Dam burst", "slot": "2024-05-02T03:00:00+00:00"},
        {"query": "alder valley", "slot": "2024-05-02T03:00:00+00:00"},
    ]
    assert [d["url"] for d in dam["documents"]] == ["https://B.example/2", "https://a.example/1", "https://a.example/3"]
    assert turkey["documents"] == []
    assert hostile["label"] == HOSTILE


def test_export_clicks(read):
    first, _ = map(json.loads, read("export", "clicks").stdout.splitlines())
    assert list(first) == exports.FIELDS["clicks"]
    assert [first[name] for name in ("start", "peak", "end")] == [
        "2024-05-02T00:00:00+00:00",
        "2024-05-03T00:00:00+00:00",
        "2024-05-04T23:59:59+00:00",
    ]
    assert first["queries"][0] == {"query": "dam burst map", "users": 30, "is_phrase": False}
    assert first["pages"][0] == {"page": "https://maps.example/", "users": 25, "title": None, "url": None}


def test_export_as_csv(read):
    dam, _, hostile = csv.DictReader(read("export", "news", "--format", "csv").stdout.splitlines())
    assert (dam["queries"], dam["sightings"], dam["documents"]) == ("Dam burst | alder valley", "6", "3")
    assert hostile["label"].startswith("'=1+1 <script>")


@given(st.text("=+-@;\"' \t\r\n,a", max_size=8))
def test_no_text_becomes_a_formula(text):
    out = io.StringIO()
    formats.write(out, "csv", ["a", "b"], [{"a": text, "b": 1}])
    for separator in ",;":
        _, row = csv.reader(out.getvalue().splitlines(), delimiter=separator)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@given(st.text())
def test_json_is_one_line_and_loses_nothing(text):
    line = formats.to_json({"text": text})
    assert len(line.splitlines()) == 1
    assert json.loads(line) == {"text": text}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", ["ehostile", "erecipes", "eturkey", "emap", "edam"]),
        ("--from 2024-05-01", ["edam", "ehostile", "eturkey", "emap", "erecipes"]),
        ("--from 2024-05-03 --to 2024-05-03", ["edam", "eturkey", "emap", "erecipes"]),
        ("--hours 6", ["ehostile", "eturkey", "emap"]),
        ("--section incident --section business", ["eturkey", "edam"]),
        ("--without incident --kind news", ["ehostile", "eturkey"]),
        ("--kind clicks --limit 1", ["erecipes"]),
        ("DAM", ["edam", "emap"]),
        ("evacuation valley", ["edam"]),
        ("lood", []),
        ("%", []),
        ("caf\udce9", []),  # Bytes that are not UTF-8.
    ],
)
def test_events(read, arguments, expected):
    assert ids(read("events", *arguments.split())) == expected


def test_an_empty_answer_says_where_to_look(read):
    assert "--stream default" in read("events", "--stream", "other").stderr
    assert "1–4 May 2024" in read("events", "--from", "2025-01-01").stderr


def test_an_empty_home_suggests_the_demo(cli):
    assert "eventdetect demo" in cli("events").stderr
    assert cli("export", "news").stdout == ""
    assert json.loads(cli("report", "gaps", "--format", "json").stdout) == []


def test_show_follows_an_alias(read):
    shown = read("show", "eold")
    assert "eold is now edam" in shown.stderr
    assert "B.example" not in shown.stdout  # It has only a copy.
    assert re.search(r"alder valley +2 ", shown.stdout)
    assert re.search(r"2024-05-03 +1 +1  \?\?\?\?·▂", shown.stdout)
    assert re.search(r"dam burst map +1 day later +40 users +emap", shown.stdout)


def test_show_takes_an_ids_first_characters(stream, cli):
    newsroom.fill(stream)
    assert [cli("show", start).stdout.splitlines()[0] for start in ("ETU", "eol")] == ["turkey", "Dam burst"]
    with stream.database.write() as connection:
        newsroom.add_event(connection, "edamp", "damp", at(1, 3), at(1, 3))
    assert "edam and edamp: give more" in cli("show", "eda", fails=True).stderr
    assert cli("show", "edam").stdout.startswith("Dam burst")


def test_events_as_data(read):
    day = ("events", "--from", "2024-05-03", "--to", "2024-05-03", "--format")
    records = [json.loads(line) for line in read(*day, "jsonl").stdout.splitlines()]
    assert [(row["place"], row["id"], row["headline"]) for row in records[:2]] == [
        (1, "edam", "Valley evacuated"),
        (2, "eturkey", "News of turkey"),
    ]
    assert [row["id"] for row in csv.DictReader(read(*day, "csv").stdout.splitlines())] == [r["id"] for r in records]


def test_show_a_click_event(read):
    shown = read("show", "emap").stdout
    assert re.search(r"2024-05-03 +25 +0.75  █{30}", shown)
    assert re.search(r"https://maps.example/ +25", shown)


def test_why_puts_each_measure_beside_its_threshold(read):
    answer = " ".join(read("why", "Alder", "valley").stdout.split())
    assert (
        "03:00 UTC new: Dam burst (edam) It began an event, and no other event was similar enough. documents 8 ≥ 2, "
        "cohesiveness 0.60 ≥ 0.3, burst 9.0 ≥ 1.1, confidence 0.90 ≥ 0.7, similarity 0.499 < 0.5 nearest: Dam burst"
    ) in answer
    assert answer.endswith("similarity 0.80 ≥ 0.5, novelty 0.40 ≥ 0.1 nearest: Dam burst 0.80")  # By its old id.
    dropped = read("why", "weather").stdout
    assert re.search(r"dropped: confidence.*0.20 < 0.7.*dropped: no burst.*0.8 < 1.1", dropped, re.S)


def test_why_of_a_query_never_sighted(read):
    answer = read("why", "evacuated")
    assert "was not among the popular queries" in answer.stderr
    assert "edam" in answer.stdout


def test_report_formats_agree(read):
    arguments = ("report", "event-outlets", "--event", "eold")
    as_json = json.loads(read(*arguments, "--format", "json").stdout)
    as_csv = list(csv.DictReader(read(*arguments, "--format", "csv").stdout.splitlines()))
    assert [row["outlet"] for row in as_json] == ["a.example", "B.example"]
    assert [{name: str(value) for name, value in row.items()} for row in as_json] == as_csv
    assert "B.example" in read(*arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("show nothing", "there is no event 'nothing'"),
        ("report top_event", "try top_events"),
        ("report gaps --query dam", "cannot be narrowed to one query"),
        ("report event_timeline --event nothing", "there is no event"),
        ("show caf\udce9", "there is no event"),
        ("events --from 2024-05-02 --to 2024-05-01", "is after the last"),
        ("show etu --stream ../x", "a stream's name"),
        ("events --beat money", "has no beat 'money'"),
        ("report gaps --section sport", "cannot be narrowed to one beat or section"),
        ("brief --output /no/such/folder/brief.html", "No such file"),
        ("brief --stream defualt", "stream defualt has no events: try --stream default"),
        ("brief --date 2024-04-30", "stream default covers 1–4 May 2024"),
        ("brief --date 0001-01-01", "year"),
    ],
)
def test_mistakes_get_one_line(read, arguments, message):
    assert message in read(*arguments.split(), fails=True).stderr


@pytest.mark.parametrize(
    "command", ["events", "show ehostile", "show emap", "why hacked", "report event_headlines", "export news"]
)
def test_text_stays_text_on_a_terminal(read, command):
    printed = read(*command.split()).stdout
    assert not CONTROLS.search(printed)
    assert command == "why hacked" or "[bold]" in printed


def test_a_table_is_cut_to_fit_a_terminal(read, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    row, headline, *_ = read("events").stdout.splitlines()[1:]
    assert (len(row), row[:8], row[-1]) == (80, "ehostile", "…")
    assert headline.startswith("    =1+1")


def test_a_closed_pipe_and_an_ascii_locale_are_no_errors(home):
    stream = newsroom.fill(Workspace().stream())
    with stream.database.write() as connection:
        for number in range(500):
            newsroom.add_event(connection, f"e{number}", "é" * 200, at(1, 3), at(1, 3))
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    command = [sys.executable, "-m", "eventdetect", "export", "news"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        assert json.loads(process.stdout.readline())["label"] == "é" * 200
        process.stdout.close()
        assert process.stderr.read() == b""


def test_events_imports_nothing_heavy(home):
    code = "import sys, eventdetect.cli as c; c.app(['events'], standalone_mode=False); print(*sys.modules)"
    Workspace().stream()
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"alembic", "duckdb", "jinja2", "numpy", "pandas", "pyarrow", "requests"} & set(loaded)
