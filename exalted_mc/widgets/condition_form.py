"""One condition being typed in, for the Armies tab and the battle screen."""

from collections.abc import Callable, Mapping

from markupsafe import Markup

from exalted_mc.model import Condition
from exalted_mc.model.conditions import KINDS, starting_values
from exalted_mc.panes.form import Form
from exalted_mc.views import purpose
from exalted_mc.views.html import macros

STARTS = ("House rule", *(kind.title() for kind in KINDS))


def new_condition(start: str, fresh_name: Callable[[str], str]) -> Condition:
    """A plain house rule, or a kind of ground that nobody is in yet."""
    keys = {"kind": start, "inside": ()} if start.lower() in KINDS else {}
    return Condition.parse({"name": fresh_name(start), **keys})


def _data(condition: Condition) -> dict[str, object]:
    """What the kind gives is left out, so that it changes with the kind."""
    given = starting_values(condition.kind, condition.hull)
    return {key: value for key, value in condition.plain().items() if key not in given or given[key] != value}


class ConditionForm:
    """It shows only the modifiers in use. `side_of` is everyone whom the condition may name, with her side."""

    def __init__(
        self, condition: Condition, side_of: Mapping[str, str], check: Callable[[Condition], object], *, on_a_map: bool
    ) -> None:
        names = list(side_of)
        choices = {"sides": list(dict.fromkeys(side_of.values())), "units": names, "inside": names}
        self.form = Form(Condition, _data(condition), choices=choices, check=check)
        self._on_a_map = on_a_map or bool(condition.area)
        self._shown: set[str] = set()
        self.handlers: dict[str, Callable[..., object]] = {
            "form": self.form.change,
            "modifier": self._shown.add,
            "place": self._set_place,
        }

    def follow(self, condition: Condition) -> None:
        self.form.follow(_data(condition))

    def _set_place(self, is_place: bool) -> None:
        if is_place:
            self.form.data.setdefault("inside", [])
        else:
            self.form.data.pop("inside", None)

    def body(self, named: bool = True) -> Markup:
        drawn, fold, condition = macros("purpose"), macros("forms").fold, self.form.accepted()
        view = self.form.drawing._replace(implied=starting_values(condition.kind, condition.hull))
        controls = view.tables[view.table]
        self._shown.update(key for key in purpose.MODIFIERS if view.value(controls[key]) != controls[key].default)
        where = [drawn.place_flag(condition.is_place)] if not condition.area else []
        where.append(view.controls(["inside"] * (condition.inside is not None) + ["area", "blocks"] * self._on_a_map))
        parts = [
            view.controls(["name"] * named + ["kind", "from_tick", "to_tick"]),
            view.controls(key for key in purpose.MODIFIERS if key in self._shown),
            drawn.modifiers([controls[key] for key in purpose.MODIFIERS if key not in self._shown]),
            fold("Where", "", where, True),
            fold("For whom", view.summary(["sides", "units"]) or "everyone", [view.controls(["sides", "units"])]),
            fold("Breaking it", "it has a hull" if condition.hull else "", [view.controls(["hull"])]),
            macros("common").note(f"{purpose.gist(condition)}."),
            macros("forms").mistake(view.mistake()),
        ]
        return Markup(macros("common").block("emc-form", parts))
