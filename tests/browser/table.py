"""What someone at the table does to a stepper or the Workbench."""

import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driver import settle


class Table:
    def __init__(self, page):
        self.page = page
        self.status, self.pending = page.locator(".emc-status"), page.get_by_label("Pending roll")
        self.dialog = page.locator("dialog[open]")

    @property
    def tick(self):
        return int(re.match(r"Tick (\d+)", self.status.inner_text())[1])

    def click(self, label, within=None):
        (within or self.page).get_by_role("button", name=label, exact=True).locator("visible=true").first.click()
        settle(self.page)

    def press(self, label):
        """A toolbar button that moves the battle."""
        before = self.status.text_content()
        self.click(label)
        expect(self.status).not_to_have_text(before)

    def field(self, label, within=None):
        return (within or self.page).get_by_label(label, exact=True).locator("visible=true").first

    def choose(self, label, option, within=None):
        self.field(label, within).select_option(label=option)
        settle(self.page)

    def fill(self, label, value, within=None):
        self.field(label, within).fill(str(value))
        self.field(label, within).press("Enter")
        settle(self.page)

    def type(self, successes):
        """On the keyboard alone, so the box must already have the focus."""
        self.page.keyboard.type(f"{successes}\n")
        settle(self.page)

    def row(self, name):
        return self.page.get_by_label(f"Orders of {name}", exact=True)

    def order(self, name, action, **choices):
        if not self.row(name).count():
            self.choose("Order someone else", name)
        self.choose(f"Order for {name}", action)
        for label, option in choices.items():
            self.choose(label, option, self.row(name))

    def card(self, name):
        return self.page.locator(".emc-sides").get_by_label(name, exact=True)

    def open_card(self, name):
        self.click(f"Card of {name}")
        return self.card(name)

    def tab(self, title):
        tab = self.page.locator(".emc").get_by_role("tab", name=title, exact=True).first
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")
        expect(self.page.locator(".emc-panel[aria-busy]")).to_have_count(0)

    def log(self):
        return self.page.locator(".emc-log")

    def download(self, label, folder):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=re.compile(f"^{label}")).locator("visible=true").first.click()
        started.value.save_as(path := Path(folder) / started.value.suggested_filename)
        return path

    def token(self, name):
        return self.page.locator(f'.emc-piece[data-key="{name}"]')

    def middle(self, name):
        self.token(name).scroll_into_view_if_needed()
        box = self.token(name).locator(".emc-disc").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, name, onto=None, by=(0, 0)):
        start = self.middle(name)
        x, y = self.middle(onto) if onto else start
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(x + by[0], y + by[1], steps=4)
        self.page.mouse.up()
        settle(self.page)

    def fits(self):
        """Nothing sticks out past the side of the page, but for what scrolls by design."""
        return not self.page.evaluate(
            """() => [...document.querySelectorAll(".emc :is(button, select, input, h3, h4, p, article)")]
                .filter((node) => !node.closest(".emc-scroll") && node.checkVisibility())
                .filter((node) => node.getBoundingClientRect().right > innerWidth + 1).length"""
        )
