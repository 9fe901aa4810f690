import json
from datetime import timedelta
from math import log2

import pytest

from eventdetect.settings.files import ReadOptions
from eventdetect.tuning.evaluate import read_labels, sighting
from eventdetect.tuning.evaluation import Label, Mention, place, score
from tests.news.world import START

END = START + timedelta(days=1)
LABELS = """Query;From;To;Event
Mount Orla;2024-03-12;2024-03-15;eruption
volcano;2024-03-12;2024-03-12;Eruption
Pellmark Bank;2024-03-14;2024-03-15;outage
lottery results;2024-03-01;2024-03-21;
"""


def test_the_measures_on_a_case_worked_by_hand():
    names = {"a1": "A", "a2": "A", "a3": "A", "b": "B", "c": "C", "junk": None, "lost": "D"}
    events = {"a1": "true", "a2": "true", "a3": "segment", "b": "mixed", "c": "mixed", "junk": "unknown", "new": "-"}
    scores = score(
        [Label(query, START, END, name) for query, name in names.items()],
        [Mention(event, query, START, END) for query, event in events.items()],
    )
    assert (scores.true, scores.segment, scores.mixed, scores.unknown) == (1, 1, 1, 1)
    assert (scores.precision, scores.recall, scores.f1) == (1 / 4, 1 / 4, 1 / 4)
    assert scores.entropy == pytest.approx(2 / 6 * log2(2))
    precision, recall = (3 + 2 * 0.5) / 6, (2 * 2 / 3 + 1 / 3 + 2) / 6
    assert scores.story_f1 == pytest.approx(2 * precision * recall / (precision + recall))


def test_a_label_goes_to_the_event_that_held_its_query_most_in_its_time():
    mentions = [Mention("x", "q", START, END, 1), Mention("y", "q", START, END, 2), Mention("z", "q", END, END, 9)]
    labels = [Label("q", START, END, "A"), Label("r", START, END, "A")]
    assert score(labels, [*mentions, Mention("y", "r", START, END)]).story_f1 == 1


def test_a_date_is_its_whole_day_in_the_files_time_zone(tmp_path):
    (tmp_path / "labels.csv").write_text("query,from,to,event\nq,2024-05-01,2024-05-01,A\n")
    [label] = read_labels(tmp_path / "labels.csv", ReadOptions(timezone="America/New_York"))
    assert (label.start, label.end) == (START + timedelta(hours=4), END + timedelta(hours=4))


def test_a_label_may_name_a_slot_by_its_end_as_exports_do(tmp_path):
    slots = [START + timedelta(hours=hours) for hours in (0, 3, 12)]
    rows = [f"q{n},{slot.isoformat()},{slot.isoformat()},A\n" for n, slot in enumerate(slots)]
    (tmp_path / "labels.csv").write_text("query,from,to,event\n" + "".join(rows))
    seen = [sighting("x", f"q{n}", slot) for n, slot in enumerate(slots)]
    earlier = [sighting("w", f"q{n}", slot - timedelta(hours=3)) for n, slot in enumerate(slots)]
    assert place(read_labels(tmp_path / "labels.csv"), earlier + seen) == ["x", "x", "x"]


def test_evaluating_and_calibrating_the_demo_changes_nothing(cli, tmp_path):
    labels = tmp_path / "labels.csv"
    labels.write_text(LABELS)
    assert "no stored events" in cli("evaluate", labels, fails=True).stderr
    cli("demo", "--stream", "default")
    before = [cli("export", kind).stdout for kind in ("news", "clicks")]

    news = json.loads(cli("evaluate", labels, "--json").stdout)
    assert (news["true"], news["f1"], news["entropy"]) == (2, 1, 0)
    assert json.loads(cli("evaluate", labels, "--json", "--kind", "clicks").stdout)["recall"] == 0.5
    assert "h_min = 0." in cli("calibrate").stdout
    _, usual, strict = cli("calibrate", "--sweep", "S_min=0.5,1.5", "--labels", labels).stdout.splitlines()
    assert int(usual.split()[1]) == len(before[0].splitlines()) < int(strict.split()[1])
    _, alpha = cli("calibrate", "--sweep", "alpha=0.45").stdout.splitlines()
    assert int(alpha.split()[1]) == len(before[1].splitlines())
    assert "s_min" in cli("calibrate", "--sweep", "smin=1", fails=True).stderr
    assert before == [cli("export", kind).stdout for kind in ("news", "clicks")]
