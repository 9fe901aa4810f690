"""The manual's `sh` blocks run, its links lead somewhere, and it names every command."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from eventdetect.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def shell(script, home):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "EVENTDETECT_HOME": str(home), "EVENTDETECT_DB": ""}
    done = subprocess.run(["sh", "-ec", script], cwd=home, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    home = tmp_path_factory.mktemp("demo")
    return home, shell("eventdetect demo", home)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_commands_run(page, demo, tmp_path):
    shell("".join(blocks(page)), shutil.copytree(demo[0], tmp_path / "home"))


def test_the_readme_shows_what_the_demo_prints(demo):
    shown = re.findall(r"^e[0-9a-f]{15} .*", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    printed = [" ".join(line.split()) for line in demo[1].splitlines()]
    assert shown
    for line in shown:
        assert any(whole.startswith(" ".join(line.split()).removesuffix("…")) for whole in printed), line


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in typer.main.get_command(app).commands if f"eventdetect {name}" not in manual] == []


@pytest.mark.parametrize("command", ["--help", "status", "events"])
def test_quick_commands_load_no_heavy_library(command, demo):
    loaded = shell(f"python -X importtime -m eventdetect {command} --stream demo 2>&1 || true", demo[0])
    assert "eventdetect.cli" in loaded
    assert not re.findall(r"\| +(numpy|pyarrow|pandas|duckdb|requests|jinja2|alembic)$", loaded, re.MULTILINE)


def test_help_loads_no_database_library(demo):
    assert "sqlalchemy" not in shell("python -X importtime -m eventdetect --help 2>&1", demo[0])
