"""A Storyteller, and two players on phones with no token."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import exalted_mc as mc
from tests.browser.driver import Site, shoot
from tests.table.kit import duel

ROOT = Path(__file__).parents[2]
CELL = """
import exalted_mc as mc
places = {"Circle": 0, "Realm": 30}
circle = mc.example("circle")
keys = lambda one, n: dict(first_tick=0, position=(25 * n, places[one.side]))
units = [one.replace(**keys(one, n)) for n, one in enumerate(circle.units)]
solos = [one.replace(**keys(one, n + 1)) for n, one in enumerate(circle.solos)]
knight = mc.Solo(name="Hush Knight", side="Realm", secret=True, tactic="hold", position=(50, 200))
scenario = circle.replace(units=units, solos=[*solos, knight])
battle = mc.Battle(scenario, manual={"Kestrel Vane"}, manual_kinds={"attack"})
mc.BattleStepper(battle)
"""
PRIVATE = ("api/contents", "api/kernels", "api/sessions", "api/terminals", "files/map.png", "voila/files/map.png")


@pytest.fixture
def site(chromium, tmp_path):
    with Site(chromium, tmp_path) as own:
        yield own
        assert not own.problems()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    expect(page.locator(".emc-panel[aria-busy]")).to_have_count(0)  # a seat's policy forbids what `settle` evaluates


def join(site, link, sent=None):
    phone = site.page(width=390, height=844)
    phone.on("pageerror", lambda error: site.errors.append(error.stack))
    phone.on("console", lambda said: "Content Security Policy" in said.text and site.errors.append(said.text))
    if sent is not None:
        phone.on("websocket", lambda socket: socket.on("framereceived", lambda text: sent.append(text)))
    phone.goto(link)
    phone.locator(".emc-seat-status h3").wait_for()
    return phone


def invite(storyteller):
    press(storyteller, "Invite players")
    return [storyteller.get_by_role("textbox", name=f"Link for {name}").input_value() for name in ("Ana", "Ben")]


@pytest.mark.smoke
def test_a_tick_in_lab_behind_a_token_with_the_extension_from_the_wheel(site):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site.folder], cwd=ROOT, check=True)
    zipfile.ZipFile(next(site.folder.glob("*.whl"))).extractall(installed := site.folder / "installed")
    [config] = installed.glob("*.data/data/etc/jupyter")  # pip puts it in the environment's etc/jupyter
    (site.folder / "map.png").write_text("Hush")
    options = [
        "--ip=127.0.0.1",
        "--allow-root",
        "--ServerApp.base_url=/user/ab/",
        "--LabApp.expose_app_in_browser=True",
    ]
    options += [
        f"--IdentityProvider.token={site.token}",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = {"PYTHONPATH": str(installed), "JUPYTER_CONFIG_PATH": str(config), "BINDER_LAUNCH_HOST": ""}
    root = site.start("jupyterlab", [sys.executable, "-m", "jupyterlab", *options], environment) + "/user/ab"
    site.servers["jupyterlab"] = site.servers["jupyterlab"][0], root
    storyteller = site.lab(site.notebook(CELL))
    links, sent = invite(storyteller), []
    assert all(link.startswith(f"{root}/table/") for link in links)
    ana, ben = (join(site, link, sent) for link in links)
    storyteller.get_by_label("Resolve a tick once all are ready").check()
    shoot(storyteller, "table-invite")
    for name in ("Remove Cho", "Remove Dev", "Close"):
        press(storyteller, name)

    expect(ana).to_have_title(re.compile("Your turn"))
    ana.get_by_role("textbox", name="Stunt for Kestrel Vane", exact=True).fill("<img src=x> off the parapet")
    ana.reload()
    press(ana, "Ready")  # before Ask
    expect(storyteller.locator(".emc-asked q")).to_have_text("<img src=x> off the parapet")
    press(ana, "Not ready")
    ben.get_by_label("Order for Quiet Marten").select_option("Guard")
    press(ben, "Ready")
    shoot(storyteller, "table-storyteller")
    press(storyteller, "Award 2")
    expect(ana.locator(".emc-orders")).to_contain_text("awards 2 dice")
    expect(ana.get_by_role("textbox", name="Stunt for Kestrel Vane", exact=True)).to_be_empty()
    assert ana.evaluate("document.documentElement.scrollWidth") == 390
    shoot(ana, "table-phone")
    press(ana, "Ready")
    ana.get_by_role("textbox", name="Successes", exact=True).fill("9")
    expect(ben.locator(".emc-seat-status")).to_contain_text("Waiting for the attack roll of Kestrel Vane")
    shoot(ana, "table-phone-roll")
    press(ana, "Enter")
    for page in (ben, storyteller):
        expect(page.locator(".emc-log")).to_contain_text("Kestrel Vane attacks")

    press(storyteller, "Players' view")
    expect(storyteller.locator(".emc-shared-screen .emc-name").first).to_be_visible()
    assert "Hush" not in storyteller.locator(".emc-stepper").inner_text() + "".join(sent)
    shoot(storyteller, "table-players-view")
    press(storyteller, "Players' view")
    press(storyteller, "Reveal Hush Knight")
    expect(ben.locator(".emc-sides")).to_contain_text("Hush Knight")
    storyteller.clock.set_fixed_time(storyteller.evaluate("Date.now()") / 1000 + 8 * 60)
    expect(storyteller.locator("[data-idle]:visible")).to_contain_text(re.compile(r"end this session in [12]:"))
    press(storyteller, "Still playing")
    expect(storyteller.locator("[data-idle]")).to_be_hidden()

    key = urlsplit(links[0]).fragment
    for path in (*PRIVATE, "lab", "voila/render/notebooks", "table/"):
        for query in ("", f"?token={key}"):
            reply = ana.request.get(f"{root}/{path}{query}")
            assert reply.status in (403, 404) or reply.url.startswith(f"{root}/login"), path
    assert storyteller.request.get(f"{root}/files/map.png?token={site.token}").text() == "Hush"
    assert ana.request.post(f"{root}/api/kernels").status == 403
    assert urlsplit(links[1]).fragment not in (site.folder / "jupyterlab.log").read_text()


def test_the_links_outlast_a_reload_of_the_app(site):
    root = site.start("app", [sys.executable, "-m", "exalted_mc.cli", "app", f"--Voila.token={site.token}"])
    storyteller = site.page(width=1440, height=900)
    storyteller.goto(f"{root}/voila/render/app.ipynb?token={site.token}")
    storyteller.get_by_role("button", name="Open…").click()
    storyteller.get_by_role("button", name="Circle").click()
    expect(storyteller.locator(".emc-sides")).to_contain_text("Kestrel Vane")
    links = invite(storyteller)
    ana, ben = (join(site, link) for link in links)
    ana.locator("[data-drawn] .main-svg").first.wait_for()  # plotly runs under the page's policy
    assert ana.request.get(f"{root}/voila/render/app.ipynb", max_redirects=0).status in (302, 403)
    press(storyteller, "Rough words")
    press(storyteller, "Revoke the link for Ben")
    expect(ben.get_by_role("alert")).to_contain_text("does not fit any seat")
    press(storyteller, "Close")
    press(storyteller, "Step")
    storyteller.locator("[data-kept$='tick 1']").wait_for(state="attached")
    shoot(storyteller, "table-app")

    storyteller.reload()
    press(storyteller, "Restore")
    expect(storyteller.locator(".emc-table-bar .emc-here")).to_contain_text("Ana")
    press(storyteller, "Step")
    expect(ana.locator(".emc-seat-status")).to_contain_text("tick 2")
    assert ana.locator(".emc-veiled").count()
    ana.emulate_media(color_scheme="dark")
    shoot(ana, "table-phone-dark")
    ana.set_viewport_size({"width": 1440, "height": 900})
    shoot(ana, "table-desktop")
    ben.reload()
    expect(ben.get_by_role("alert")).to_contain_text("does not fit any seat")


def test_a_roll_is_taken_though_her_cursor_is_still_in_its_box_when_the_players_are_ready(site):
    cell = """import exalted_mc as mc
solos = [mc.Solo(name=name, side=name, player=player, first_tick=0) for name, player in (("Fern", "Ana"), ("Ox", None))]
battle = mc.Battle(mc.Scenario(rules="personal", solos=solos), manual={"Ox"}, manual_kinds={"attack"})
mc.LiveTable(battle, port=0, auto_step=True)
mc.BattleStepper(battle)"""
    storyteller = site.voila(site.notebook(cell))
    press(storyteller, "Invite players")
    ana = join(site, storyteller.get_by_role("textbox", name="Link for Ana").input_value())
    storyteller.get_by_label("Name of a new player").fill("Ben")
    press(storyteller, "Close")
    expect(storyteller.get_by_role("dialog")).to_contain_text("has not been applied")
    press(storyteller, "Close")
    storyteller.get_by_label("Successes of Ox").press_sequentially("2")
    expect(storyteller.locator(".emc-panel[aria-busy]")).to_have_count(0)
    press(ana, "Ready")
    expect(storyteller.get_by_label("Correct the attack roll of Ox")).to_have_value("2")
    expect(storyteller.locator(".emc-log")).to_contain_text("Ox attacks Fern")
    expect(storyteller.locator(".emc-held")).to_have_count(0)


def test_a_player_is_told_of_a_stunt_that_he_had_not_sent_when_the_tick_went_by(visit):
    battle = duel()
    with mc.LiveTable(battle, port=0) as table:
        ana = visit.page(width=390, height=800)
        ana.goto(table.links["Ana"])
        box = ana.get_by_role("textbox", name="Stunt for Fern", exact=True)
        box.fill("Off the parapet")
        battle.step()
        expect(ana.locator(".emc-seat-notice")).to_contain_text("was not sent")
        battle.undo()
        expect(box).to_have_value("Off the parapet")
