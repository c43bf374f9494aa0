"""A page may send only what one of its own controls would. That is what keeps a seat to its own part."""

import json
from typing import Annotated, Any

from bs4 import BeautifulSoup, Tag
from pydantic import Field, TypeAdapter, ValidationError

from exalted_mc import limits
from exalted_mc.model.base import Degrees, Name, Point
from exalted_mc.table.board import PlainPanel

_Count = Annotated[int, Field(ge=0, le=10 * limits.DICE)]
_ARGUMENTS: dict[str, TypeAdapter[Any]] = {
    "hold": TypeAdapter(tuple[int, str, str, _Count, _Count, str]),
    "drop": TypeAdapter(tuple[Name, Point, Name | None]),
    "turn": TypeAdapter(tuple[Name, Degrees]),
}


def is_offered(panel: PlainPanel, call: list[Any]) -> bool:
    page = BeautifulSoup("".join(html for _, html in panel.parts), "html.parser")
    if call[0] == "rule":
        return any(call == ["rule", node["data-rule"]] for node in page.select("[data-rule]"))
    if call == ["enter"]:
        return bool(page.select("[data-enter]"))
    if call[0] in ("drop", "turn"):
        return "drop" in panel.handlers and _is_valid(call)
    if call[0] == "hold":  # its pool may have changed as he typed, and the page will then say so
        boxes = [json.loads(str(node["data-do"]))[:4] for node in page.select("input[data-do]")]
        return call[:4] in boxes and _is_valid(call)
    return any(_sends(node, call) for node in page.select("[data-do]:not([disabled])"))


def _is_valid(call: list[Any]) -> bool:
    try:
        _ARGUMENTS[call[0]].validate_json(json.dumps(call[1:]), strict=True)
    except ValidationError:
        return False
    return True


def _sends(node: Tag, call: list[Any]) -> bool:
    """A button sends its own words. Any other control adds one value."""
    is_button = node.name not in ("select", "input", "textarea", "form")
    own, sent = json.loads(str(node["data-do"])), call if is_button else call[:-1]
    return json.dumps(own) == json.dumps(sent) and (is_button or _can_hold(node, call[-1]))


def _can_hold(node: Tag, value: object) -> bool:
    if node.name == "form":
        fields = {field["name"] for field in node.select("[name]")}
        return isinstance(value, dict) and value.keys() == fields and all(type(each) is str for each in value.values())
    if node.name == "select":
        return any(value == option.get("value", option.text) for option in node.select("option"))
    if node.get("type") == "range":
        return value in [str(each) for each in range(int(str(node["min"])), int(str(node["max"])) + 1)]
    return isinstance(value, bool if node.get("type") == "checkbox" else str)
