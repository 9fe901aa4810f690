"""The shipped judges on a slice of each news benchmark. A fall of more than about 0.01 fails."""

import json
from datetime import date

from benchmarks import news_data, polls_data
from eventdetect import formats
from eventdetect.collection import importing
from eventdetect.operations.backfill import backfill
from eventdetect.workspace import Workspace
from tests.news.world import export


def test_the_world_cup_final_and_the_days_around_it(home, shared):
    stream = polls_data.load(Workspace(), "US")
    backfill(stream, date(2026, 7, 9), date(2026, 7, 20))
    events, labels = export(stream), shared / "data/polls/labels/US-2026-07-19.jsonl"
    (home / "US.jsonl").write_text("".join(formats.to_json(event) + "\n" for event in events), encoding="utf-8")
    figures = news_data.scorer("score_polls").score(home, [labels])
    print(figures)
    assert figures["story_f1"] >= 0.82
    assert figures["front_page"] >= 0.9
    final = {run["query"] for run in news_data.scorer().read_lines(labels) if run["story"] == "spain-argentina-final"}
    by_place = {day["place"]: event for event in events for day in event["days"] if day["day"] == "2026-07-19"}
    first, second = (len(final & {seen["query"] for seen in by_place[place]["sightings"]}) for place in (1, 2))
    assert by_place[1]["label"] in final
    assert max(first, second) >= len(final) / 2


def test_three_weeks_of_2023(home, shared):
    stream = Workspace().stream(sources=[])
    importing.import_documents(stream, news_data.DOCUMENTS[:1])
    importing.import_queries(stream, news_data.QUERIES)
    backfill(stream, date(2023, 1, 5), date(2023, 1, 31))
    scorer, events = news_data.scorer(), [json.loads(formats.to_json(event)) for event in export(stream)]
    figures = scorer.score(events, scorer.read_labels(news_data.LABELS[:1]))
    print(figures)
    assert figures["story_f1"] >= 0.94
    assert figures["true_events"] >= 0.90
    assert figures["headline_f1"] >= 0.965
