"""Pages and their kernels, on a server shaped like Binder's and on the command's own."""

import shutil
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import exalted_mc as mc
from tests.browser.driver import PATIENCE, Site, shoot

ROOT = Path(__file__).parents[2]


@pytest.fixture
def site(chromium, tmp_path):
    with Site(chromium, tmp_path) as own:
        yield own


def wait_for_kernels(site, page, name, count):
    deadline = time.monotonic() + PATIENCE / 1000
    while len(site.kernels(site.servers[name][0])) != count:
        assert time.monotonic() < deadline, (site.folder / f"{name}.log").read_text()
        page.wait_for_timeout(200)


def test_a_link_opened_as_binder_opens_it(site):
    shutil.copytree(ROOT / "notebooks", site.folder / "notebooks")
    options = ["--ip=127.0.0.1", "--allow-root", "--ServerApp.base_url=/user/ab/", f"--ServerApp.token={site.token}"]
    binder = {"REPO_DIR": str(ROOT), "BINDER_LAUNCH_HOST": "https://mybinder.org/", "BINDER_REQUEST": "v2/gh/a/b/HEAD"}
    server = site.start("binder", [ROOT / "binder/start", sys.executable, "-m", "jupyterlab", *options], binder)
    scenario = mc.example("legion")
    link = mc.share_link(scenario, repo="a/b")
    path, payload = parse_qs(urlsplit(link).query)["urlpath"][0].split("#")

    page = site.page()
    page.goto(f"{server}/user/ab/{path}?token={site.token}#{payload}")
    assert page.url == f"{server}/user/ab/{path}#{payload}"
    expect(page.locator(".emc-title")).to_contain_text(scenario.name)

    page.reload()  # with no token, and it leaves the first kernel
    expect(page.locator(".emc-title")).to_contain_text(scenario.name)
    wait_for_kernels(site, page, "binder", 1)
    page.get_by_role("button", name="Next decision").click()
    page.locator("[data-kept]").wait_for(state="attached")

    site.stop("binder")
    page.get_by_role("button", name="Next decision").click()
    notice = page.locator(".emc-connection:visible")
    expect(notice).to_contain_text("Binder has ended this session")
    expect(notice.get_by_role("link", name="Start a new session")).to_have_attribute("href", link)
    shoot(page, "binder-ended")


def test_a_lesson_says_when_its_kernel_is_culled_and_ends_it_on_leaving(site):
    culling = {"cull_idle_timeout": 40, "cull_interval": 1, "cull_connected": True}
    options = [f"--MappingKernelManager.{key}={value}" for key, value in culling.items()]
    server = site.start("learn", [sys.executable, "-m", "exalted_mc.cli", "learn", *options])
    page = site.page(width=390, height=800)
    page.goto(f"{server}/voila/render/lessons/01-dice.ipynb")
    assert page.get_by_role("button", name="Check").first.bounding_box()["height"] >= 34

    # Nobody touches the page, and its own checks must not keep the kernel alive.
    notice = page.locator(".emc-connection:visible").first
    expect(notice).to_contain_text("left idle. To carry on, reload the page.")
    shoot(page, "lesson-culled")

    # An iPhone sends no beforeunload.
    page.add_init_script("addEventListener('beforeunload', (event) => event.stopImmediatePropagation())")
    page.reload()
    page.get_by_role("button", name="Check").first.wait_for()
    page.context.unroute_all()  # Playwright would hold back the last request of a page that has gone
    page.goto("about:blank")
    wait_for_kernels(site, page, "learn", 0)
    assert (site.folder / "learn.log").read_text().count("seconds of inactivity") == 1  # this one was not culled


def test_a_click_that_stops_python_is_noticed_in_front_of_its_dialog(visit):
    cell = "import os, exalted_mc as mc\nbench = mc.Workbench()\nbench._read_and_load = lambda read: os._exit(1)\nbench"
    page = visit.voila(visit.notebook(cell))
    page.get_by_role("button", name="Open…").click()
    page.get_by_role("button", name="An empty field").click()
    expect(page.get_by_role("dialog").get_by_text("Python is busy, or has stopped")).to_be_in_viewport()
