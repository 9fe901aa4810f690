"""Reading what the real detectors write, where the other tests read rows made by hand."""

import re

from starlette.testclient import TestClient

from eventdetect import pages
from eventdetect.reading import reports, verdicts
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Workspace

MEASURES = {"too few documents": "documents", "no burst": "burst", "time span": "span (h)"}


def test_the_demo_can_be_read_in_every_way(cli, home):
    ids = re.findall(r"^e\w{15}", cli("demo").stdout, re.MULTILINE)
    assert "Orla" in (home / "brief-demo.html").read_text(encoding="utf-8")
    workspace = Workspace()
    site = TestClient(pages.create_app(lambda: workspace))
    assert "Stream demo" in site.get("/").text
    for event in ids:
        assert cli("show", event).stdout.splitlines()[0] in site.get(f"/event?id={event}").text.replace("&#39;", "'")

    with workspace.database.read() as connection:
        assert reports.read(connection, "same_happening", Scope("demo"))
        for day in reports.read(connection, "filter_funnel", Scope("demo")):
            dropped = ("few_documents", "not_cohesive", "no_burst", "too_spread", "low_confidence")
            assert day["sightings"] == day["kept"] + sum(day[reason] for reason in dropped)
        for sighting in verdicts.explain(connection, Scope("demo")).sightings:
            failed = [name for name, check in sighting.checks.items() if check and not check.passed]
            if reason := sighting.row["reason"]:
                assert failed[0] == MEASURES.get(reason, reason)
            elif sighting.row["verdict"] == "new":
                assert set(failed) <= {"similarity"}
            else:
                assert "similarity" not in failed
                assert ("novelty" in failed) == (sighting.row["verdict"] == "repeat")
