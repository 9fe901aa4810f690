"""The real logs, and a small planted one."""

import json

import pytest

from benchmarks import clicks, clicks_log


@pytest.mark.parametrize("name", clicks.LOGS)
def test_f1_on_a_real_log(shared, tmp_path, name):
    assert clicks.score(shared, name, clicks.real_log(shared, name, tmp_path))["f1"] >= 0.9


def test_planted_events_are_found(cli, tmp_path):
    planted = clicks_log.write(tmp_path / "log.tsv", rows=60_000, days=31)
    cli("import", "clicks", tmp_path / "log.tsv")
    cli("eco")
    events = list(map(json.loads, cli("export", "clicks").stdout.splitlines()))
    assert clicks_log.found_share(planted, events) >= 0.75  # One month is a short baseline for the longest of them.
    assert sum(not any(one.is_found_by(event) for one in planted) for event in events) <= 1
