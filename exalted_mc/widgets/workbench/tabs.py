"""The Workbench's tabs, and the widgets in them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from exalted_mc.panes.base import MakePanel
from exalted_mc.views.html import macros
from exalted_mc.widgets.toolkit.base import box

TABS = ("Armies", "Battle", "Forecast", "Rally", "Rules")


class Tabs:
    """ipywidgets' own Tab ignores clicks if JupyterLab reloads with its cell out of view."""

    def __init__(self, panel: MakePanel, on_click: Callable[[], None]) -> None:
        self.slots = {title: box("emc-stack") for title in TABS}
        self._on_click, self._bar = on_click, panel(tab=self._click)
        self.widget = box("emc-stack", self._bar, *self.slots.values())
        self.show("Battle")

    def show(self, title: str) -> None:
        self.title = title
        self._bar.show(macros("workbench").tabs(TABS, title))
        for each, slot in self.slots.items():
            slot.layout.display = None if each == title else "none"

    def _click(self, title: str) -> None:
        self.show(title)
        self._on_click()


def tab_class(title: str) -> Any:
    """Return a tab's class, if it has one. Each is imported when first opened, so that the first page comes quickly."""
    match title:
        case "Armies":
            from exalted_mc.widgets.workbench.armies import Armies

            return Armies
        case "Forecast":
            from exalted_mc.widgets.forecaster import Forecaster

            return Forecaster
        case "Rally":
            from exalted_mc.widgets.rally import RallyCalculator

            return partial(RallyCalculator, magnitude=2)  # the standard rules have no rally from Magnitude 0
        case "Rules":
            from exalted_mc.widgets.rulebook import Rulebook

            return Rulebook
    return None
