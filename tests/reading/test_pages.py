import csv
from xml.etree import ElementTree

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

from eventdetect import pages
from eventdetect.collection import slots
from eventdetect.errors import EventDetectError
from eventdetect.pages import charts, overview
from eventdetect.workspace import Workspace
from tests.reading import newsroom

PAGES = ["", "brief", "demand", "why", "filter", "health", "feed.atom"]
ATOM = {"": "http://www.w3.org/2005/Atom"}


@pytest.fixture
def site(filled_workspace):
    """Mounted under a prefix, as in Airflow."""
    mounted = Starlette(routes=[Mount("/any/prefix", pages.create_app(lambda: filled_workspace))])
    return TestClient(mounted, base_url="http://localhost/any/prefix/")


@pytest.mark.parametrize(
    ("address", "shown", "absent"),
    [
        ("", "5 events, biggest first", "Next"),
        ("?kind=clicks&q=&from=&to=", "2 events", "Dam bursts"),
        ("?q=evacuated", "Dam bursts", "turkey"),
        ("?from=2025-01-01", "No events match", "Dam bursts"),
        ("?stream=other", "has no events yet", "Dam bursts"),
        ("event?id=eold", "Event eold is now part of this one", "B.example/2"),
        ("event?id=edam&stream=other", "began 1 day later", "is now part"),
        ("event?id=emap", "2 queries, each below the one", 'href="data:text'),
        ("event?id=erecipes", "How it was found", "<circle"),
        ("brief?date=2024-05-03", "15 hours had no input, and 3 hours had only part", "hacked</"),
        ("brief", "So far 6 hours", "had no input"),
        ("brief?date=2024-05-03&section=business", "1 event in business.", "Valley evacuated"),
        ("?from=2024-05-03&to=2024-05-03", "Valley evacuated", "Dam bursts"),
        ("?when=all&without=incident", "News of turkey", "Dam bursts"),
        ("?when=now", "Active", "Dam bursts"),
        ("?page=9", "This list ends on page 1", "Dam bursts"),
        ("event?id=eda", "<title>Thu 2 May 2024, 00:00–03:00: attention 11</title>", "is now part"),
        ("demand?from=2024-05-02", "sandbags", "weather"),
        ("why?q=ALDER+valley", "0.499 &lt; 0.5", "never trended"),
        ("filter", "Dropped and kept", "No searches"),
        ("health", "2 failures in a row", "no slots yet"),
        ("health", "Stale:</b> nothing has been polled since 2024-05-03", "`"),
    ],
)
def test_what_pages_show(site, address, shown, absent):
    reply = site.get(address)
    text = " ".join(reply.text.split())
    assert reply.status_code == 200
    assert shown in text
    assert absent not in text
    assert "<script" not in text
    assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_pages_of_events_leave_none_out(site, monkeypatch):
    monkeypatch.setattr(overview, "PAGE_EVENTS", 2)
    texts = [site.get(f"?page={page}").text for page in (1, 2, 3)]
    for event in ("edam", "eturkey", "ehostile", "emap", "erecipes"):
        assert sum(f'id={event}"' in text for text in texts) == 1
    assert ["Next" in text for text in texts] == [True, True, False]


@pytest.mark.parametrize("page", [*PAGES, "event"])
def test_a_mistaken_address_is_explained(site, page):
    mistakes = ["from=soon", "page=0", "kind=x", "stream=../x", "q=" + "x" * 2000]
    assert {site.get(f"{page}?{mistake}").status_code for mistake in mistakes} == {400}
    odd = ["to=0001-01-01", "from=9999-12-31", "date=9999-12-31", "from=1900-01-01&to=2199-12-31", "q=%00", "id=%00x"]
    assert {site.get(f"{page}?{choice}").status_code for choice in odd} <= {200, 400, 404}


@pytest.mark.parametrize(
    ("address", "message", "kept"),
    [
        ("?q=flood&from=soon", "“soon” is not a day such as", 'value="flood"'),
        ("?q=flood&from=2024-05-03&to=2024-05-01", "is after the last", 'value="2024-05-03"'),
        ("?q=flood&section=sprot", "did you mean sport?", 'value="flood"'),
        ("brief?date=2024-06-01", "covers 1–4 May 2024", 'value="2024-06-01"'),
        ("why?q=dam&to=x", "is not a day", 'value="dam"'),
    ],
)
def test_a_mistake_keeps_the_form(site, address, message, kept):
    reply = site.get(address)
    assert reply.status_code == 400
    assert message in reply.text
    assert kept in reply.text


def test_a_download_has_the_whole_list(site, monkeypatch):
    monkeypatch.setattr(overview, "PAGE_EVENTS", 2)

    def column(address, name):
        reply = site.get(address)
        assert reply.headers["Content-Disposition"].startswith("attachment")
        return [row[name] for row in csv.DictReader(reply.content.decode("utf-8-sig").splitlines())]

    assert column("?when=all&page=2&format=csv", "id") == ["edam", "ehostile", "eturkey", "emap", "erecipes"]
    assert column("?q=script&kind=news&format=csv", "label")[0].startswith("'=1+1")
    assert column("demand?from=2024-05-01&format=csv", "query") == ["zebra", "émile"]
    assert column("report.csv?report=event_headlines&id=eold", "title") == ["Dam bursts", "Valley evacuated"]


def test_the_downloaded_brief_is_the_commands(site, filled_workspace):
    downloaded = site.get("brief?date=2024-05-02&format=html")
    assert downloaded.headers["Content-Disposition"] == 'attachment; filename="brief-default-2024-05-02.html"'
    assert downloaded.text == pages.brief(filled_workspace.stream(), newsroom.may(2))


def test_a_sections_feed_has_its_own_events_and_id(site):
    whole, part = (
        ElementTree.fromstring(site.get(f"feed.atom{choice}").content) for choice in ("", "?section=business")
    )
    assert [entry.findtext("title", namespaces=ATOM) for entry in part.findall("entry", ATOM)] == ["turkey"]
    assert part.findtext("id", namespaces=ATOM) != whole.findtext("id", namespaces=ATOM)


def test_an_unknown_event_is_not_found(site):
    assert site.get("event?id=enothing").status_code == 404


def test_an_empty_home_has_every_page(home):
    site = TestClient(pages.create_app(Workspace))
    assert {site.get(f"/{page}").status_code for page in PAGES} == {200}
    assert "eventdetect demo" in site.get("/").text
    assert "eventdetect demo" in site.get("/brief").text


def test_bad_settings_are_named_and_tried_again(home):
    (home / "eventdetect.toml").write_text("[streams.default]\nlangauge = 'en'")
    site = TestClient(pages.create_app(Workspace))
    with pytest.raises(EventDetectError) as refused:
        Workspace().stream()
    assert (site.get("/").status_code, site.get("/").text) == (503, f"eventdetect: {refused.value}")
    (home / "eventdetect.toml").unlink()
    assert site.get("/").status_code == 200


def test_times_are_the_streams_own(home):
    (home / "eventdetect.toml").write_text("[streams.default]\ntimezone = 'Pacific/Auckland'")
    newsroom.fill(Workspace().stream())
    page = TestClient(pages.create_app(Workspace)).get("/event?id=edam").text
    assert "Times are in Pacific/Auckland" in page
    assert "2 May 2024, 08:00" in page  # Published on the 1st at 20:00 UTC.


def test_the_latest_brief_says_if_sources_have_failed_since(home):
    stream = newsroom.fill(Workspace().stream())
    with stream.database.write() as connection:
        slots.request(connection, "default", newsroom.at(4, 12), newsroom.at(5, 24), "UTC")
    assert "39 hours since had no input" in pages.brief(stream)
    assert "There is no data for this day" in pages.brief(stream, newsroom.may(5))


def test_the_feed_is_atom_with_whole_addresses(site):
    entries = ElementTree.fromstring(site.get("feed.atom").content).findall("entry", ATOM)
    assert len(entries) == 5
    assert "<script>" in entries[0].findtext("title", namespaces=ATOM)
    assert entries[-1].find("link", ATOM).get("href") == "http://localhost/any/prefix/event?id=edam"


def test_bars_that_touch_are_one_shape():
    x, y = charts.Scale(0, 10), charts.Scale(0, 4)
    bars = [(0, 1, 1), (1, 2, 2), (2, 3, 0), (9, 12, 4), (20, 21, 1)]
    assert charts.bars(bars, x, y) == "M0 100V75H10V50H20V100M90 100V0H100V100"


@pytest.mark.parametrize(("most", "labels"), [(0, "0 1"), (7, "0 2 4 6 8"), (1234, "0 500 1,000 1,500")])
def test_axes_end_on_round_numbers(most, labels):
    assert [label for _, label in charts.counts(most).ticks] == labels.split()
