"""The real logs, and a small planted one."""

import json

from benchmarks import clicks_log
from benchmarks.clicks_quality import RealLog


def test_f1_on_aol(shared, tmp_path):
    log = RealLog("aol", tmp_path, shared)
    assert log.score(log.events(moved=20))["f1"] >= 0.9


def test_f1_on_best_buy_its_later_weeks_and_its_totals(shared, tmp_path):
    log = RealLog("bestbuy", tmp_path, shared)
    assert log.score(events := log.events())["f1"] >= 0.9
    assert log.score(events, log.october)["f1"] >= 0.85
    assert log.score(log.events_of_totals())["f1"] >= 0.85


def test_planted_events_are_found(cli, tmp_path):
    planted = clicks_log.write(tmp_path / "log.tsv", rows=60_000, days=31)
    cli("import", "clicks", tmp_path / "log.tsv")
    cli("eco")
    events = list(map(json.loads, cli("export", "clicks").stdout.splitlines()))
    assert clicks_log.found_share(planted, events) >= 0.75  # One month is a short baseline for the longest of them.
    assert sum(not any(one.is_found_by(event) for one in planted) for event in events) <= 1
