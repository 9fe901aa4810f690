"""After forgetting a file, a person or a period, a home is one that never had it. FORGET_SEEDS=50 tries harder."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial

import pytest

from eventdetect.news import detect
from eventdetect.removal import holdings, targets
from tests.removal.homes import Home, click_logs, news_files, since

SEEDS = range(int(os.environ.get("FORGET_SEEDS", 1)))


@pytest.fixture(params=SEEDS)
def seed(request, either_database):
    return 2 * request.param + (either_database == "postgres")


def test_forgetting_news_files_and_periods_in_any_order(seed, ours, tmp_path):
    files, chance = news_files(seed), random.Random(seed)
    ours.take(dict(chance.sample(list(files.items()), len(files))))
    assert ours.exports()[0]
    steps = [f"{kind}-{chance.randrange(2)}" for kind in ("queries", "documents", "polls")]
    steps += ["queries-2", date(2024, 5, 1) + timedelta(days=chance.randint(1, 2))]
    for number, step in enumerate(chance.sample(steps, len(steps))):
        if isinstance(step, date):
            ours.forget(targets.Before(step))
            files = since(files, step)
        elif files.pop(step):
            ours.forget(step)
        ours.assert_same_as(Home(tmp_path / f"never-{number}").take(files))
    assert not ours.holds("zebedee")


def test_forgetting_clicks_in_any_order(seed, ours, tmp_path):
    logs, chance = click_logs(seed), random.Random(seed)
    ours.take(logs)
    assert ours.exports()[1]
    steps = ["ann", f"clicks-{chance.randrange(2)}", date(2024, 4, 2) + timedelta(days=chance.randrange(35))]
    for number, step in enumerate(chance.sample(steps, len(steps))):
        if isinstance(step, date):
            ours.forget(targets.Before(step))
            logs = since(logs, step)
        elif step in logs:
            ours.forget(step)
            del logs[step]
        else:
            ours.forget(targets.User.named(ours.stream, step, everywhere=True))
            logs = {name: [row for row in rows if row["user"] != step] for name, rows in logs.items()}
        ours.assert_same_as(Home(tmp_path / f"never-{number}").take(logs))


def test_forgetting_a_stream_leaves_its_namesake_whole(ours, never):
    files = news_files(0) | click_logs(0)
    kept = {name: files[name] for name in ("queries-0", "documents-0", "clicks-0")}
    ours.take(kept)
    other = Home(ours.stream.home, os.environ.get("EVENTDETECT_DB"), stream="S")
    other.take({name: files[name] for name in ("queries-0", "queries-1", "polls-0", "documents-0", "clicks-0")})
    assert all(other.exports())
    other.forget(targets.Everything())
    ours.assert_same_as(never.take(kept))
    assert [row.stream for row in holdings.streams(ours.workspace)] == ["default", "s"]
    ours.forget(targets.Everything())
    assert not any(ours.holds(text) for text in ("zebedee", "volcano", ".example", "queries-0"))


@pytest.mark.parametrize("either_database", ["postgres"], indirect=True)  # On SQLite, writers take turns anyway.
def test_forgetting_beside_other_jobs(seed, ours, never):
    files = news_files(seed) | click_logs(seed)
    del files["queries-2"]
    late = {name: files[name] for name in ("documents-1", "clicks-1")}
    ours.take({name: rows for name, rows in files.items() if name not in late})
    jobs = [partial(ours.take, {name: rows}) for name, rows in late.items()]
    jobs += [partial(ours.forget, "polls-0"), partial(detect.detect, ours.stream, redo=True)]
    jobs += [partial(ours.forget, targets.User.named(ours.stream, "u1", everywhere=True))]
    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(lambda job: job(), random.Random(seed).sample(jobs, len(jobs))))
    del files["polls-0"]
    kept = {name: [row for row in rows if row.get("user") != "u1"] for name, rows in files.items()}
    ours.detect().assert_same_as(never.take(kept))
