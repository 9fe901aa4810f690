"""The feed that Google sends today: short-lived trends, each with a volume and a few loose headlines."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

import pytest

from eventdetect.collection.import_polls import import_polls
from eventdetect.operations.backfill import backfill
from eventdetect.operations.run import run
from eventdetect.sample import polls as sample
from eventdetect.workspace import Workspace
from tests.collection.server import Server, reply, rss
from tests.news.world import export

NOON = datetime(2024, 5, 1, 12, tzinfo=UTC)


def poll(hours, *trends):
    listed = [{"query": query, "traffic": f"{volume}+", "news": [{"title": title}]} for query, volume, title in trends]
    return {"observed_at": (NOON + timedelta(hours=hours)).isoformat(), "trends": listed}


def imported(folder, polls):
    folder.mkdir(exist_ok=True)
    path = folder / "polls.jsonl"
    path.write_text("".join(json.dumps(one) + "\n" for one in polls), encoding="utf-8")
    stream = Workspace(folder).stream(sources=[])
    import_polls(stream, [path])
    backfill(stream)
    return export(stream)


def as_feed(trends):
    def item(trend):
        news = "".join(
            f"<ht:news_item><ht:news_item_title>{escape(one['title'])}</ht:news_item_title>"
            f"<ht:news_item_url>{escape(one.get('url') or '')}</ht:news_item_url></ht:news_item>"
            for one in trend["news"]
        )
        traffic = f"<ht:approx_traffic>{trend['traffic']}</ht:approx_traffic>"
        return f"<item><title>{escape(trend['query'])}</title>{traffic}{news}</item>"

    return reply(200, rss("".join(map(item, trends))))


def served(folder, polls):
    """`run` at the time of each poll, and once more when the last slot is over."""
    with Server() as server:
        stream = Workspace(folder).stream(sources=[server.source("google-trends", retries=0)])
        for one in polls:
            server.always("/trends", as_feed(one["trends"]))
            run(stream, now=(last := datetime.fromisoformat(one["observed_at"])))
        server.always("/trends", reply(503))
        run(stream, now=last + timedelta(hours=3))
    return export(stream)


def test_live_polls_give_the_events_of_recorded_ones(home):
    polls = [json.loads(line) for line in sample.write(home).read_text(encoding="utf-8").splitlines()][-24::2]
    events = imported(home / "imported", polls)
    assert len(events) > 5
    assert served(home / "served", polls) == events


def test_two_days_of_canadian_polls_give_the_same_events_live(home, shared):
    with gzip.open(shared / "data/polls/polls-CA.jsonl.gz", "rt", encoding="utf-8") as lines:
        polls = [json.loads(line) for line in lines if '"2026-08-08T' in line[:40] or '"2026-08-09T' in line[:40]]
    events = imported(home / "imported", polls)
    assert len(events) > 200
    assert served(home / "served", polls) == events


QUAKE = "Earthquake in Velmora kills 40 as rescuers search collapsed buildings"
TOLL = "Velmora earthquake death toll rises to 90, rescuers say"
FERRY = "Orsk ferry runs aground in storm and 200 passengers are evacuated"


def test_each_run_counts_once_at_its_highest_and_each_day_stands_alone(home):
    quake, ferry = imported(
        home,
        [
            poll(0, ("velmora earthquake", 500, QUAKE)),
            poll(0.5, ("velmora earthquake", 2000, QUAKE)),
            poll(3, ("velmora earthquake", 5000, QUAKE), ("orsk ferry", 20_000, FERRY)),
            poll(20, ("velmora earthquake", 1000, TOLL), ("velmora death toll", 50_000, TOLL)),
        ],
    )
    assert (quake["searches"], ferry["searches"]) == (56_000, 20_000)
    assert quake["strength"] > ferry["strength"]
    assert [tuple(day.values()) for day in quake["days"]] == [
        ("2024-05-01", 2, 5000, "velmora earthquake", QUAKE, None),
        ("2024-05-02", 1, 51_000, "velmora death toll", TOLL, None),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("observed_at,query", "row 2: expected one poll a line"),
        ('{"trends": []}', "observed_at"),
        ('{"observed_at": "0024-05-01T12:00:00Z", "trends": []}', "the year 24"),
        ('{"observed_at": "2024-05-01T12:00:00Z", "trends": [{"traffic": "100+"}]}', "query"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_stored(cli, home, line, cause):
    (home / "polls.jsonl").write_text(f"{json.dumps(poll(0, ('orsk ferry', 100, FERRY)))}\n{line}\n")
    assert cause in cli("import", "polls", home / "polls.jsonl", "--stream", "mine", fails=True).stderr
    assert "no queries" in cli("backfill", "--stream", "mine", fails=True).stderr


def test_trends_in_a_language_that_the_models_never_saw_are_not_taken_for_one_story(home):
    trends = [
        ("ακρίβεια", "Νέες αυξήσεις στα τρόφιμα καταγράφει έρευνα"),
        ("σεισμός", "Ισχυρή δόνηση αναστάτωσε τους κατοίκους της Κρήτης"),
        ("βουλή", "Ψηφίστηκε το νομοσχέδιο για την παιδεία"),
        ("φωτιά", "Εκκενώνεται οικισμός λόγω πυρκαγιάς"),
        ("απεργία", "Χωρίς λεωφορεία αύριο η πρωτεύουσα"),
        ("συναυλία", "Χιλιάδες θεατές γέμισαν το στάδιο"),
        ("συντάξεις", "Πληρώνονται νωρίτερα οι δικαιούχοι"),
        ("τροχαίο", "Δύο τραυματίες μετά από σύγκρουση φορτηγών"),
    ]
    events = imported(home, [poll(0, *((query, 1000, title) for query, title in trends))])
    assert len(events) >= 0.75 * len(trends)  # Trends of one hour are sometimes joined, in any language.
