"""Works a widget as the browser does: by finding a control in a panel's HTML, and sending what it would send."""

import json
from functools import lru_cache

import ipywidgets
from bs4 import BeautifulSoup

from exalted_mc.widgets.stepper.screen import BattleScreen
from exalted_mc.widgets.toolkit.base import LOCK, BaseWidget
from exalted_mc.widgets.toolkit.panel import Panel


def inside(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from inside(child)


@lru_cache(maxsize=64)
def parsed(html):
    return BeautifulSoup(html, "html.parser")


def pages(widget):
    with LOCK:  # a live table draws from a thread of its own
        found = [(panel, parsed(panel.html)) for panel in inside(widget) if isinstance(panel, Panel)]
        for panel, page in found:
            elements = page.find_all(recursive=False)
            assert len(elements) <= len(panel.parts), f"A browser shows only a part's first element: {panel.html[:300]}"
    return found


def select(widget, selector):
    return [node for _, page in pages(widget) for node in page.select(selector)]


def text(widget, selector=None):
    nodes = select(widget, selector) if selector else [page for _, page in pages(widget)]
    return " ".join(" ".join(node.get_text(" ") for node in nodes).split())


def label_of(node):
    return node.get("aria-label") or next((node.parent if node.name == "input" else node).stripped_strings, "")


def use(widget, label, *value, within="", buffers=()):
    """Click the button, or change the control, that has this label. An open dialog hides all else."""
    within = within or "dialog" * bool(select(widget, "dialog"))
    for each in inside(widget) if not within else ():
        if isinstance(each, ipywidgets.Button) and each.description == label:
            assert not each.disabled
            return each.click()
    for panel, page in pages(widget):
        for node in page.select(f"{within} :is(button, input, select, textarea)"):
            if label_of(node) != label:
                continue
            assert not node.has_attr("disabled")
            if node.name == "select":
                [option] = [each for each in node.select("option") if value[0] in (each.text, each.get("value"))]
                value = (option.get("value", option.text),)
            if not node.get("data-do"):
                node, value = node.find_parent("form"), ({node["name"]: value[0]},)
            return send(panel, *json.loads(node["data-do"]), *value, buffers=buffers)
    raise AssertionError(f"Nothing is labelled {label!r}.")


def send(panel, *call, buffers=()):
    panel._serve(panel, {"id": "test", "call": list(call)}, list(buffers))


def enter(widget, label, typed):
    """Type in one of the boxes for real dice, and press Enter."""
    use(widget, label, typed)
    send(screen_of(widget)._orders, "enter")


def screen_of(widget):
    return next(each for each in inside(widget) if isinstance(each, BattleScreen))


def upload(widget, label, name, contents):
    use(widget, label, name, len(contents), buffers=[contents])


def downloads(shell):
    """The files that it hands to the browser from now on, by name."""
    files = {}
    shell = next(each for each in inside(shell) if isinstance(each, BaseWidget))
    shell._overlay.send = lambda message, buffers: files.update({message["download"]: buffers[0]})
    return files
