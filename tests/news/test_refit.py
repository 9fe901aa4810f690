"""`calibrate --fit`."""

import re

import pytest

from eventdetect.news.online import judges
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


@pytest.fixture
def one_label(home):
    world = World()
    world.story(0, "Orla")
    world.store(Workspace().stream("mine"))
    (home / "labels.csv").write_text("query,from,to,event\nOrla,2024-05-01,2024-05-02,eruption\n")
    return home / "labels.csv"


def test_too_few_labels_are_refused(cli, one_label):
    assert "there are 1" in cli("calibrate", "--fit", one_label, "--stream", "mine", fails=True).stderr


@pytest.mark.parametrize("name", ["gone.json", "old.json"])
def test_judges_that_cannot_be_used_are_named_with_a_way_out(cli, home, one_label, name):
    (home / "old.json").write_text(judges.SHIPPED.read_text().replace("likeness of topics", "earlier news"))
    (home / "eventdetect.toml").write_text(f'[streams.mine.news]\njudges = "{name}"\n')
    for command in ["backfill"], ["calibrate", "--fit", one_label]:
        said = cli(*command, "--stream", "mine", fails=True).stderr
        assert name in said
        assert "take `judges` out of the settings" in said
