"""The stepper's dialogs. Each has one confirming button, which applies all that is in it as one step to undo."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Literal

from markupsafe import Markup

from exalted_mc.battle import Battle, edits, legal
from exalted_mc.battle.edits import BEFORE_THE_BATTLE
from exalted_mc.battle.history import Frame
from exalted_mc.battle.rolls import MadeRoll
from exalted_mc.engine.state import Combatant, State, need
from exalted_mc.model import Crowd, Model, Solo, Unit
from exalted_mc.model.base import Bonus, Name, Names, Number, unique_name
from exalted_mc.panes.base import Dialog, Handler
from exalted_mc.panes.form import Form
from exalted_mc.rules.common import damage, dv, essence, headcount
from exalted_mc.rules.standard.rout_triggers import TRIGGERS
from exalted_mc.views import forms
from exalted_mc.views.controls import worded
from exalted_mc.views.html import macros

Whole = Annotated[int, Number]
_ROUT_CAUSES = {"a shock": None, **{trigger.cause: name for name, trigger in TRIGGERS.items()}}
_ALL_ROLLS = "all its rolls"
_NEW_SIDE = "A new side…"
_LATECOMERS: dict[str, tuple[type[Unit | Solo | Crowd], dict[str, Any]]] = {
    "unit": (Unit, {"magnitude": 2, "tactic": "best"}),
    "solo": (Solo, {"tactic": "best"}),
    "crowd": (Crowd, {"troops": 100}),
}


class _Edits(Model):
    """All that the Edit dialog asks besides traits. The battle judges the numbers."""

    health: Whole | None = worded(None, blank="unchanged")
    motes: Whole | None = worded(None, "Motes left", blank="unchanged")
    willpower: Whole | None = worded(None, "Willpower left", blank="unchanged")
    anima: Whole | None = worded(None, "Anima, in motes spent", blank="unchanged")
    """The peripheral motes that she has spent in this battle."""
    endurance: Whole | None = worded(None, blank="unchanged")
    ammunition: Whole | None = worded(None, blank="unchanged")
    hull_health: Whole | None = worded(None, blank="unchanged")
    leader_wounds: Whole | None = worded(None, f"Leaders' wounds, of {damage.LEADER_LEVELS}", blank="unchanged")
    next_tick: Whole | None = worded(None, blank="unchanged")
    dv_penalty: Whole | None = worded(None, blank="unchanged")
    prone: bool = False
    pinned: bool = worded(False, "Pinned by a rout")
    """It cannot move until it next acts."""
    levels: Whole = 0
    """Health levels dealt outright."""
    dice: Whole = 0
    """Damage dice, rolled with no soak."""
    to_the_hull: bool = False
    rout_cause: str | None = worded(None, "Check Morale for", blank="no check")
    harder_by: Bonus = 0
    out_of_reach: Names = worded((), "Out of reach of")
    roll_again: str | None = worded(None, blank="nothing")
    withdraw: bool = worded(False, "Withdraw from the battle")


class _Return(Model):
    magnitude: Whole = 1
    health: Whole = 1


class _Tools(Model):
    latecomer: Literal["unit", "solo", "crowd"] | None = worded(None, blank="nobody")
    side: str
    new_side: Name | None = worded(None, "Name of the new side")
    concedes: str | None = worded(None, "Side that concedes", blank="none")


def _stack(*parts: Markup) -> Markup:
    return Markup(macros("common").block("emc-form", parts))


def _enemies(state: State, side: str) -> list[str]:
    return [other.name for other in legal.present(state) if other.side != side and not other.host]


def _unused_ratings(state: State, model: type[Model]) -> tuple[str, ...]:
    return () if model is Solo or state.ruleset.uses("close_attack") else forms.RATINGS


def edit(battle: Battle, name: str) -> Dialog:
    return _bring_back(battle, name) if battle.state[name].gone else _EditDialog(battle, name).dialog


def _bring_back(battle: Battle, name: str) -> Dialog:
    one, note = battle.state[name], macros("common").note
    if one.status == "withdrawn":
        text = note(f"{name} has withdrawn, and comes back as it was when it left.")
        return Dialog(f"Edit {name}", lambda: text, {"Bring back": lambda: battle.bring_back(name)})
    form, key = Form(_Return, {}), "magnitude" if one.is_unit else "health"
    return Dialog(
        f"Edit {name}",
        lambda: _stack(note(f"{name} is out of the battle ({one.status}). It can come back with:"), form.controls(key)),
        {"Bring back": lambda: battle.edit(name, **{key: getattr(form.value(), key)})},
        {"form": form.change},
    )


def _counts(state: State, one: Combatant) -> dict[str, Any]:
    """The counts and flags that matter for this combatant, with their values."""
    rules = state.ruleset
    matters = {
        "endurance": rules.uses("endurance"),
        "ammunition": rules.uses("ammunition") and one.is_unit,
        "hull_health": bool(one.sheet.hull),
        "leader_wounds": one.is_unit,
        "dv_penalty": one.post != "commander" and dv.action_penalty(state, one._replace(dv_penalty=1)) > 0,
        "prone": not one.is_unit,
        "pinned": one.is_unit,
        **dict.fromkeys(("motes", "anima"), not one.is_unit and essence.has_motes(one.person)),
        "willpower": not one.is_unit and one.person.willpower is not None,
    }
    keys = [key for key in (*edits.COUNTS, *edits.ESSENCE, *edits.FLAGS) if matters.get(key, True)]
    return {key: one.hull if key == "hull_health" else getattr(one, key) for key in keys}


def _rolls_of(battle: Battle, name: str) -> dict[str, MadeRoll]:
    """Each of its latest rolls, under words that tell it from the others."""
    found: dict[str, MadeRoll] = {}
    for made in (made for made in battle.latest_rolls() if made.roll.unit == name):
        found[unique_name(macros("rolls").purpose(made.roll).unescape(), found)] = made
    return found


class _EditDialog:
    """Each change is tried on a copy of the battle as it is typed, so that a refusal shows beside its control."""

    def __init__(self, battle: Battle, name: str) -> None:
        self._battle, self._name = battle, name
        self._read_from: Frame | None = None
        self._traits: Form[Any] = Form(
            type(battle[name].sheet),
            {},
            ("traits",),
            check=lambda sheet: self._apply(battle.copy(), _Edits.parse(self._unchanged), sheet),
        )
        self._edits = Form(
            _Edits, {}, ("edits",), check=lambda asked: self._apply(battle.copy(), asked, self._traits.accepted())
        )
        self._catch_up()
        handlers: dict[str, Handler] = {"edits": self._edits.change, "traits": self._traits.change}
        self.dialog = Dialog(f"Edit {name}", self._body, {"Apply": self._confirm}, handlers)

    def _catch_up(self) -> None:
        """Players can move the battle on while it is open."""
        battle, name = self._battle, self._name
        if self._read_from is battle.journal.frame:  # listing its rolls plays their tick again
            return
        self._read_from = battle.journal.frame
        self._state, self._one = state, one = battle.state, battle.state[name]
        self._sheet, self._counts, self._rolled = battle[name].sheet, _counts(state, one), _rolls_of(battle, name)
        enemies = _enemies(state, one.side)
        self._apart = {other for other in enemies if frozenset((name, other)) in state.apart}
        self._unchanged = self._counts | {"out_of_reach": sorted(self._apart)}
        self._traits.follow(self._sheet.plain())
        self._traits.choices = {"target": enemies, "side": state.sides}
        self._edits.follow(self._unchanged)
        self._edits.unused = () if one.sheet.hull else ("to_the_hull",)
        self._edits.choices = {
            "rout_cause": list(_ROUT_CAUSES),
            "out_of_reach": [] if one.host else enemies,
            "roll_again": [_ALL_ROLLS, *self._rolled] if self._rolled else [],
        }

    def _confirm(self) -> None:
        self._catch_up()
        need(not self._one.gone, f"{self._name} is out of the battle now ({self._one.status}). Open Edit again.")
        self._apply(self._battle, self._edits.value(), self._traits.value())

    def _body(self) -> Markup:
        self._catch_up()
        view, fold = self._edits.drawing, macros("forms").fold
        fixed = (
            "name",
            "first_tick",
            "arrives",
            "endurance",
            "ammunition",
            "wounds",
            *BEFORE_THE_BATTLE,
            *self._counts,
        )
        traits = self._traits.whole(skip=(*fixed, *_unused_ratings(self._state, type(self._sheet))))
        events = ["rout_cause", "harder_by"] if self._one.is_unit else []
        parts = [
            view.controls(self._counts),
            fold("Damage", "", [view.controls(["levels", "dice", "to_the_hull"])], True),
            fold("Other rulings", "", [view.controls([*events, "roll_again", "withdraw", "out_of_reach"])], True),
            fold("Traits", "", [traits]),
        ]
        if roll := self._battle.pending:
            wait = f"Nothing can be edited until the {roll.kind} roll of {roll.unit} has been answered or undone."
            parts.insert(0, macros("common").note(wait, "warn"))
        return _stack(*parts)

    def _apply(self, battle: Battle, asked: _Edits, sheet: Unit | Solo) -> None:
        name = self._name
        need(asked.roll_again in (None, _ALL_ROLLS, *self._rolled), "That is no longer one of its latest rolls.")
        changes = {key: value for key, value in sheet if value != getattr(self._sheet, key)}
        for key, was in self._counts.items():
            if getattr(asked, key) not in (None, was):
                changes[key] = getattr(asked, key)
        calls: list[Callable[[], None]] = []
        if made := self._rolled.get(asked.roll_again or ""):
            calls.append(partial(battle.reroll, name, made.roll.kind, nth=made.nth))
        elif asked.roll_again:
            calls.append(partial(battle.reroll, name))
        if changes:
            calls.append(partial(battle.edit, name, **changes))
        for other in sorted(self._apart ^ set(asked.out_of_reach)):
            calls.append(partial(battle.set_reach, name, other, within=other in self._apart))
        if asked.levels or asked.dice:
            calls.append(partial(battle.damage, name, asked.levels, dice=asked.dice, hull=asked.to_the_hull))
        need(asked.rout_cause or not asked.harder_by, "Choose what to check Morale for, or leave this at 0.")
        if asked.rout_cause:
            calls.append(partial(battle.check_morale, name, _ROUT_CAUSES[asked.rout_cause], harder=asked.harder_by))
        if asked.withdraw:
            calls.append(partial(battle.withdraw, name))
        with battle.journal.change(whole=not battle.pending):
            for place, call in enumerate(calls):
                if battle.state[name].gone:  # what came before has put it out of the battle
                    break
                need(not (place and battle.pending), "Another change here needs real dice. Apply one at a time.")
                call()


def _size_note(sheet: Unit | Solo | Crowd) -> Markup:
    if isinstance(sheet, Unit) and sheet.troops and sheet.magnitude:
        fitting = headcount.magnitude_for(sheet.troops)
        if fitting != sheet.magnitude:
            text = f"It will be Magnitude {sheet.magnitude}, though these troops would make Magnitude {fitting}."
            return Markup(macros("common").note(text, "warn"))
    return Markup()


def storyteller_tools(battle: Battle, downloads: Mapping[str, Callable[[], object]]) -> Dialog:
    state, fold = battle.state, macros("forms").fold
    kinds = list(_LATECOMERS) if state.ruleset.mass else ["solo"]
    first = {"name": state.fresh_name("Reinforcements"), "side": state.sides[0]}
    sheets = {kind: Form(model, first | keys, ("sheet", kind)) for kind, (model, keys) in _LATECOMERS.items()}
    fighting = [side for side in state.sides if side not in state.conceded]
    tools = Form(
        _Tools,
        {"side": state.sides[0]},
        ("tools",),
        {"latecomer": kinds, "side": [*state.sides, _NEW_SIDE], "concedes": fighting},
    )

    def body() -> Markup:
        asked = tools.accepted()
        latecomer = [tools.controls("latecomer")]
        if asked.latecomer:
            form = sheets[asked.latecomer]
            form.choices = {"target": _enemies(state, asked.side)}
            side_keys = ("side", "new_side") if asked.side == _NEW_SIDE else ("side",)
            sheet = form.whole(skip=("side", "role", *_unused_ratings(state, form.model)))
            # The note comes last, since a part that appears above the form would take the focus from it.
            latecomer = [tools.controls("latecomer", *side_keys), sheet, _size_note(form.accepted())]
        seed = macros("common").note(f"The seed of this battle is {battle.seed}.")
        return _stack(
            fold("Add a latecomer", "", latecomer, True),
            fold("Surrender", "", [tools.controls("concedes")], True),
            fold("Handouts", "", [seed, macros("forms").buttons("download", downloads)], True),
        )

    def apply() -> None:
        asked = tools.value()
        with battle.journal.change():
            if asked.concedes:  # first, because a latecomer may have to wait for a roll of real dice
                battle.concede(asked.concedes)
            if asked.latecomer:
                side = asked.new_side if asked.side == _NEW_SIDE else asked.side
                need(side, "Give the new side a name.")
                need(side != asked.concedes, f"{side} cannot both concede and gain a latecomer.")
                battle.add(sheets[asked.latecomer].value().replace(side=side))

    handlers: dict[str, Callable[..., object]] = {
        "tools": tools.change,
        "sheet": lambda kind, *change: sheets[kind].change(*change),
        "download": lambda label: downloads[label](),  # not a button of the dialog, which would close it
    }
    return Dialog("Storyteller's tools", body, {"Apply": apply}, handlers)
