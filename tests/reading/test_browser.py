"""`eventdetect serve` and `eventdetect brief`, in Chromium."""

import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from eventdetect import pages
from eventdetect.workspace import Workspace
from tests.reading import newsroom

ADDRESSES = ["", "brief", "demand?from=2024-05-01", "filter", "health", "why?q=alder+valley", "why?q=<script>"]
ADDRESSES += [f"event?id={event}" for event in ("edam", "ehostile", "emap")]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    return newsroom.fill(Workspace(home, f"sqlite:///{home}/eventdetect.sqlite").stream())


@pytest.fixture(scope="module")
def address(served):
    environment = os.environ | {"EVENTDETECT_HOME": str(served.home), "EVENTDETECT_DB": ""}
    command = [sys.executable, "-m", "eventdetect", "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def test_from_a_search_to_an_event_to_its_verdicts_by_keyboard(page, address):
    page.goto(address)
    page.get_by_label("Search").press_sequentially("evacuated\n")
    expect(page.get_by_role("heading", level=3)).to_have_text(["Dam burst"])
    page.get_by_role("link", name="Dam burst", exact=True).press("Enter")
    expect(page.get_by_role("link", name="Valley evacuated").first).to_have_attribute("href", "https://a.example/3")
    page.get_by_role("link", name="alder valley").press("Enter")
    expect(page.get_by_role("listitem").nth(1)).to_contain_text("0.499 < 0.5")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()


def test_from_a_click_event_to_the_same_happening_in_the_news(page, address):
    page.goto(address)
    page.get_by_text("Dates and order").click()
    page.get_by_label("Kind").select_option("clicks")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="dam burst map").first.click()
    page.get_by_role("link", name="Dam burst", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Dam burst")


def test_a_form_keeps_the_period_and_a_mistake_can_be_put_right(page, address):
    page.goto(address + "?when=now&section=sports")
    expect(page.get_by_role("alert")).to_contain_text("did you mean sport? See")
    page.get_by_role("link", name="All", exact=True).click()
    page.get_by_text("Dates and order").click()
    page.get_by_label("Order").select_option("newest")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Now")


def test_hostile_text_stays_text_and_every_page_fits_a_phone(browser, address):
    # Without the pages' own policy, so that it is the escaping that is tested.
    with browser.new_context(bypass_csp=True, viewport={"width": 360, "height": 700}) as context:
        page, requested = context.new_page(), []
        page.on("request", lambda request: requested.append(request.url))
        for path in ADDRESSES:
            assert page.goto(address + path).ok
            assert page.locator("script, img, [onfocus]").count() == 0
            assert set(page.evaluate("[...document.links].map(link => link.protocol)")) <= {"http:", "https:"}
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        assert len(requested) == len(ADDRESSES)
        page.goto(address + "event?id=ehostile")
        expect(page.get_by_role("heading", level=1)).to_contain_text("<script>document.title='hacked'</script>")


def test_the_brief_is_one_file_in_light_and_dark(page, served, tmp_path):
    file = tmp_path / "brief.html"
    file.write_text(pages.brief(served, newsroom.may(2)), encoding="utf-8")
    page.goto(file.as_uri())
    expect(page.get_by_role("heading", level=2)).to_have_text(["Top stories", "Searched for, hardly covered"])
    assert page.evaluate("[...document.links].filter(link => link.protocol == 'file:' && !link.hash).length") == 0
    expect(page.locator("body")).to_have_css("background-color", "rgb(252, 251, 248)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 23, 26)")


def test_serve_answers_only_to_its_own_name(address):
    assert httpx.get(address, trust_env=False).status_code == 200
    assert httpx.get(address, headers={"Host": "rebound.example"}, trust_env=False).status_code == 400


def test_a_port_in_use_is_named(address, cli):
    port = httpx.URL(address).port
    assert f"port {port}: Address already in use" in cli("serve", "--port", port, fails=True).stderr
