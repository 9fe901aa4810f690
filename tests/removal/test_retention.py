import os
from datetime import UTC, date, datetime, timedelta

import pytest

from eventdetect.clicks.import_clicks import import_clicks, inbox
from eventdetect.errors import EventDetectError
from eventdetect.news import detect
from eventdetect.removal import retention, targets
from tests.collection.helpers import rows
from tests.news.world import at, tangled
from tests.removal.homes import Home, click_logs, save

MID_JUNE = datetime(2024, 6, 15, tzinfo=UTC)


def limited(home, **limits):
    return Home(home.stream.home, os.environ.get("EVENTDETECT_DB"), retention=limits)


def test_old_clicks_go_and_their_events_stay(ours, never):
    logs = {"clicks-0": click_logs(0)["clicks-0"]}
    import_clicks(ours.stream, [save(ours.files, "clicks-0", logs["clicks-0"])])
    assert not retention.apply(ours.stream, MID_JUNE)
    ours = limited(ours, clicks_days=30)
    assert retention.apply(ours.stream, MID_JUNE).clicks == sum(row["time"].month == 4 for row in logs["clicks-0"])
    assert [path.name[:7] for path in ours.stream.home.rglob("*.parquet")] == ["2024-05"]
    assert not retention.apply(ours.stream, MID_JUNE)
    assert ours.take(logs).exports() == never.take(logs).exports() != [[], []]

    with pytest.raises(EventDetectError, match=r"retention has deleted their data.*--before 2024-06-01"):
        ours.forget("clicks-0")
    with pytest.raises(EventDetectError, match="--before 2024-04-01 or --before 2024-05-01"):
        ours.forget(targets.Before(date(2024, 4, 10)))
    ours.forget(targets.User.named(ours.stream, "u1", everywhere=True))
    assert "volcano" in repr(ours.exports())
    ours.forget(targets.Before(date(2024, 5, 1)))
    assert not ours.holds("volcano")


def test_old_documents_go_and_their_events_stay(home):
    def outline():
        return [(event["id"], event["label"], event["headline"]) for event in local.exports()[0]]

    local, world = Home(home, retention={"documents_days": 10}), tangled(0, days=8)
    late = {"queries-1": [{"observed_at": at(24 * 60), "query": "late"}]}
    local.take({"queries-0": world.queries, "documents-0": world.documents, "documents-1": world.documents[1:]} | late)
    before = outline()
    assert retention.apply(local.stream, at(24 * 60)).documents > len(world.documents) / 2
    assert len(rows(local.stream, "shared_documents")) == 2 * len(rows(local.stream, "documents"))
    detect.detect(local.stream, redo=True)
    assert outline() == before != []
    for name in ("queries-0", "documents-0"):
        with pytest.raises(EventDetectError, match="retention has deleted their data"):
            local.forget(name)
    local.take({"queries-2": [{"observed_at": at(-2400), "query": "zebedee"}]}).forget("queries-2")
    assert outline() == before
    local.forget(targets.Before(date(2024, 6, 29)))
    assert outline() == []
    assert not local.holds("documents-0")


def test_only_imported_inbox_files_go(home):
    stream, clicks = Home(home, retention={"inbox_days": 7}).stream, click_logs(0)["clicks-0"][:5]
    imported, waiting = save(inbox(stream), "clicks-0", clicks), save(inbox(stream), "clicks-1", clicks[::-1])
    import_clicks(stream, [imported])
    assert not retention.apply(stream)
    assert retention.apply(stream, datetime.now(UTC) + timedelta(days=8)).inbox_files == 1
    assert list(inbox(stream).iterdir()) == [waiting]
