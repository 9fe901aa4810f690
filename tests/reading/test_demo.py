"""Reading what the real detectors write, where the other tests read rows made by hand."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx
from starlette.testclient import TestClient

from eventdetect import pages
from eventdetect.reading import following, reports, verdicts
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
        pairs = reports.read(connection, "same_happening", Scope("demo"))
        assert pairs
        for pair in pairs:
            seen = following.related(connection, reports.event(connection, pair["click_event_id"])).elsewhere
            assert pair["news_event_id"] in [row["event_id"] for row in seen]
        for day in reports.read(connection, "filter_funnel", Scope("demo")):
            dropped = ("few_documents", "not_cohesive", "no_burst", "too_spread", "low_confidence")
            assert day["sightings"] == day["kept"] + sum(day[reason] for reason in dropped)
        for sighting in verdicts.explain(connection, Scope("demo")).sightings:
            failed = [name for name, check in sighting.checks.items() if check and not check.passed]
            if reason := sighting.row["reason"]:
                assert [*failed, "documents"][0] == MEASURES.get(reason, reason)
            elif sighting.row["verdict"] == "new":
                assert set(failed) <= {"similarity"}
            else:
                assert "similarity" not in failed
                assert ("novelty" in failed) == (sighting.row["verdict"] == "repeat")


def test_the_last_line_of_make_demo_works_when_pasted(tmp_path):
    root, checkout = Path(__file__).parents[2], tmp_path / "a checkout"
    checkout.mkdir()
    (checkout / ".venv").symlink_to(Path(sys.executable).parents[1])
    # As in a new user's shell, the program is not on the PATH.
    shell = {"PATH": os.defpath, "HOME": str(tmp_path), "PYTHONPATH": str(root)}
    make = ["make", "--silent", "--file", root / "Makefile", "--assume-old", ".venv/.base", "demo"]
    last = subprocess.check_output(make, cwd=checkout, env=shell, text=True).splitlines()[-1]
    pasted = f"{last} --port 0"
    with subprocess.Popen(pasted, shell=True, cwd=tmp_path, env=shell, stdout=subprocess.PIPE, process_group=0) as run:
        try:
            address = re.search(r"http://\S+", run.stdout.readline().decode())[0]
            assert "Brandt resigns" in httpx.get(address, trust_env=False, timeout=60).text
        finally:
            os.killpg(run.pid, signal.SIGTERM)
