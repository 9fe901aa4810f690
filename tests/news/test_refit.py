"""`calibrate --fit`."""

import re

from eventdetect.workspace import Workspace
from tests.news.world import World, at


def test_judges_learn_what_a_user_calls_no_event(cli, home):
    """This user counts a story as an event only if it has many reports."""
    world, labels = World(), ["query,from,to,event"]
    world.background(-100, 400, 300)
    for n, name in enumerate(word.title() for word in world.words(120)):
        world.story(3 * n, name, articles=20 if n % 2 else 3, hours=6)
        labels.append(f"{name},{at(3 * n):%F %T},{at(3 * n + 8):%F %T},{name * (n % 2)}")
    world.store(Workspace().stream("mine"))
    (home / "labels.csv").write_text("\n".join(labels))
    cli("backfill", "--stream", "mine")
    before = cli("export", "news", "--stream", "mine").stdout

    said = cli("calibrate", "--fit", home / "labels.csv", "--stream", "mine").stdout
    present, refitted = (float(re.search(rf"{name} +([\d.]+)", said)[1]) for name in ("present", "refitted"))
    assert refitted > present + 0.1
    assert cli("export", "news", "--stream", "mine").stdout == before

    (home / "eventdetect.toml").write_text(said[said.index("[streams") :])
    assert "settings changed" in cli("backfill", "--stream", "mine").stdout
    assert 50 <= len(cli("export", "news", "--stream", "mine").stdout.splitlines()) <= 70 < len(before.splitlines())


def test_too_few_labels_and_a_missing_file_are_refused(cli, home):
    world = World()
    world.story(0, "Orla")
    world.store(Workspace().stream("mine"))
    (home / "labels.csv").write_text("query,from,to,event\nOrla,2024-05-01,2024-05-02,eruption\n")
    assert "there are 1" in cli("calibrate", "--fit", home / "labels.csv", "--stream", "mine", fails=True).stderr
    (home / "eventdetect.toml").write_text('[streams.mine.news]\njudges = "gone.json"\n')
    assert "gone.json" in cli("backfill", "--stream", "mine", fails=True).stderr
