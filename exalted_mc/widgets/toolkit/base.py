"""What every widget has: the stylesheet, a dialog, and one guard round its callbacks."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as w

from exalted_mc.errors import ExaltedError
from exalted_mc.panes.base import Dialog, EscapeGuard
from exalted_mc.views import explain
from exalted_mc.views.html import macros, stylesheet
from exalted_mc.widgets.toolkit.connection import Connection
from exalted_mc.widgets.toolkit.panel import Handler, Panel

logger = logging.getLogger("exalted_mc")
LOCK = threading.RLock()  # cells, clicks and background work each reach the widgets on a thread of their own


class _Overlay(Panel):
    _css = stylesheet()


class BaseWidget(w.VBox):
    """ipywidgets swallows what callbacks raise, so every one goes through `_guard`, which shows it."""

    def __init__(self, css_class: str) -> None:
        self._message: tuple[str, str] | None = None
        self._dialog: Dialog | None = None
        self._dialog_error = ""
        self._rule: str | None = None
        self._overlay = _Overlay({}, "emc-overlay")
        self._connection = Connection()
        self._own_handlers: dict[str, Handler] = {
            "dismiss": lambda: None,
            "press": self._press,
            "close": self._close_dialog,
            "escape": self._escape,
            "close rule": lambda: None,
        }
        self._open(None)
        super().__init__([self._overlay, self._connection], _dom_classes=["emc", css_class])

    def _lay_out(self, *children: w.Widget) -> None:
        self.children = (self._overlay, self._connection, *children)

    def _guard(self, callback: Handler, quiet: bool = False) -> Handler:
        """A `quiet` callback is not the user's doing, so it leaves the last message standing."""

        def guarded(*args: Any) -> None:
            with LOCK:
                if not quiet:
                    self._message, self._dialog_error, self._rule = None, "", None
                try:
                    callback(*args)
                    self._draw_overlay()
                except ExaltedError as error:
                    self._fail(str(error), "bad")
                except Exception as error:
                    self._fault(error)

        return guarded

    def _fail(self, text: str, tone: str) -> None:
        """An open dialog shows it and keeps what was typed, unless drawing the dialog is what fails."""
        if self._dialog:
            self._dialog_error = text
            with suppress(Exception):
                self._draw_overlay()
                return
        self._open(None)
        self._message = text, tone
        self._draw_overlay()

    def _fault(self, error: Exception) -> None:
        logger.error("A widget's callback failed", exc_info=error)
        self._fail(f"exalted_mc has a fault, and could not finish that. {type(error).__name__}: {error}", "fault")

    def _say(self, text: str) -> None:
        """A passing remark, which the next click clears."""
        self._message = text, "plain"
        self._draw_overlay()

    def _guarded(self, handlers: Mapping[str, Handler]) -> dict[str, Handler]:
        return {verb: self._guard(handler) for verb, handler in {"rule": self._explain, **handlers}.items()}

    def _panel(self, css_class: str = "", /, **handlers: Handler) -> Panel:
        return Panel(self._guarded(handlers), css_class)

    def _button(self, label: str, action: Callable[[], object], tooltip: str = "", primary: bool = False) -> w.Button:
        button = w.Button(description=label, tooltip=tooltip, _dom_classes=["emc-primary"] * primary)
        button.on_click(self._guard(lambda _: action()))
        return button

    def _watch(self, widget: w.Widget, callback: Callable[[Any], object], trait: str = "value") -> None:
        widget.observe(self._guard(lambda change: callback(change["new"])), trait)

    def _download(self, name: str, contents: bytes) -> None:
        self._overlay.send({"download": name}, [contents])

    def _open(self, dialog: Dialog | None) -> None:
        self._dialog, self._escape_guard = dialog, EscapeGuard()
        controls = {verb: partial(self._fill_in, each) for verb, each in dialog.handlers.items()} if dialog else {}
        handlers = self._own_handlers | controls
        # A control of a dialog that has just closed may still report a last change.
        self._overlay.handlers = dict.fromkeys(self._overlay.handlers, lambda *_: None) | self._guarded(handlers)

    def _close_dialog(self) -> None:
        self._open(None)

    def _fill_in(self, handler: Handler, *args: Any) -> None:
        self._escape_guard.filled_in = True
        handler(*args)

    def _escape(self, *unsent: str) -> None:
        """`unsent` are the boxes whose text the page has kept to itself. It names them only on the first press."""
        if unsent:
            raise ExaltedError(f"What you typed in “{unsent[0]}” has not been applied. Close this again to drop it.")
        if self._dialog and self._dialog.buttons:
            self._escape_guard.warn_once()
        self._close_dialog()

    def _press(self, label: str) -> None:
        if (dialog := self._dialog) and (action := dialog.buttons.get(label) or dialog.tools.get(label)):
            action()
            if self._dialog is dialog:
                self._open(None)

    def _explain(self, slug: str) -> None:
        self._rule = slug

    def _draw_overlay(self) -> None:
        common, dialog = macros("common"), self._dialog
        rule = explain.entry(self._rule) if self._rule else None
        error = self._dialog_error
        self._overlay.show(
            banner=self._message and common.banner(*self._message),
            dialog=dialog and common.dialog(dialog.title, dialog.body(), error, dialog.buttons, "close", "escape"),
            rule=rule and common.dialog(*rule, "", (), "close rule"),
        )

    def close(self) -> None:
        """Close it and every widget inside it."""
        if self.comm:
            for child in self.children:
                close_whole(child)
            self.layout.close()
        super().close()

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


def close_whole(widget: w.Widget) -> None:
    if not isinstance(widget, BaseWidget):
        for part in (*getattr(widget, "children", ()), widget.layout, getattr(widget, "style", None)):
            if isinstance(part, w.DOMWidget):
                close_whole(part)
            elif isinstance(part, w.Widget):
                part.close()
    widget.close()


def box(css_class: str, *children: w.Widget) -> w.Box:
    """A box that the stylesheet lays out: emc-row, emc-stack or emc-columns."""
    return w.Box(children, _dom_classes=css_class.split())
