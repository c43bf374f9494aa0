"""The control for each key of a model, read from its schema so that none is described twice, and its wording."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import Field

from exalted_mc.engine.orders import ORDERS, Rolled
from exalted_mc.english import capital, in_words
from exalted_mc.model import Model, tactic_names
from exalted_mc.model.character import ABILITIES

ATTRIBUTES = ("strength", "dexterity", "stamina", "charisma", "perception", "wits")
VIRTUES = ("compassion", "conviction", "temperance", "valor")
_RATED_IN_DOTS = {
    *ATTRIBUTES,
    *ABILITIES,
    *VIRTUES,
    "essence",
    *("drill", "might", "magnitude", "close_attack", "close_damage", "ranged_attack", "ranged_damage", "armor"),
}

_ROLLED = [name for name, kind in ORDERS.items() if issubclass(kind, Rolled)]

# The three tables of wording are looked up by "Model.key", and then by the key alone.
_LABELS = {
    "allow": "Ignore Charm timing and cost",
    "arrives": "Arrives on tick",
    "first_tick": "First acts on tick",
    "spring_at": "Springs within yards",
    "spring_on": "Springs on tick",
    "hidden": "Hidden from the enemy",
    "secret": "Secret from the players",
    "bystander": "Bystander, not yet fighting",
    "dawn_anima": "Dawn anima flaring",
    "mobility": "Mobility penalty",
    "projection": "Projection",
    "perfect": "Perfect defence",
    "perfect_morale": "Perfect Morale",
    "ranged": "Close or ranged",
    "strike_guardian": "Strike the guardian",
    "unexpected": "Unexpected attack",
    "damage_tens": "A 10 on damage counts",
    "close_doubles_cap": "Close formation doubles the War cap",
    "rally_casualties": "Casualties can be rallied",
    "when_helpless": "Works when surprised",
    "for_unit": "Protects her unit",
    "excellency_cap": "Most dice from an Excellency",
    "join_stunt": "Join Battle stunt",
    "join_charms": "Charms on Join Battle",
    "wounds": "Levels already lost",
    "hull_damage": "Hull levels already lost",
    "personal_spent": "Personal motes spent",
    "peripheral_spent": "Peripheral motes spent",
    "willpower_spent": "Willpower spent",
    "Spell.levels": "Levels dealt",
    "Spell.damage": "Damage dice",
    "Spending.attack_dice": "Dice to buy for an attack",
    "Spending.reserve": "Motes to keep back",
    "Spending.perfect_at": "Perfect defence at levels",
    "Spending.spells": "Casts spells",
    "Rulings.fatigue": "Fatigue rolls",
    "Rulings.envelop": "Enveloping",
    "Rulings.errata": "The 2.5 errata",
    "Rulings.hazard": "Free attacks on solos",
    "reward": "The stunt gives back",
    "peripheral": "Peripheral motes first",
    "channel": "Channel a Virtue",
    "item": "Strike something carried",
    "Sorcery.targets": "Also strikes",
    **{f"{order}.willpower": "Willpower for a success" for order in ("Defence", *_ROLLED)},
    **{f"{order}.excellency": "Bought by Excellency" for order in ("Defence", *_ROLLED)},
    "Condition.dice": "Attack dice",
    "Condition.close_dice": "Close attack dice",
    "Condition.ranged_dice": "Ranged attack dice",
    "Condition.successes": "Attack successes",
    "Condition.speed": "Speed, times",
    "Condition.to_tick": "Last tick",
    "Condition.sides": "Only these sides",
    "Condition.units": "Only these units and people",
    "Condition.inside": "In it, with no map",
    "Condition.area": "Corners on the map, in yards",
    "Split.health": "Health of each half",
    "Action.label": "What is done",
    "Action.dv": "DV penalty",
    "Action.pool": "Dice to roll",
    **{f"{order}.hull": "Strike the hull" for order in ("Attack", "Thrust", "Envelop")},
}
_WHEN_BLANK = {
    "position": "x, y",
    "to": "not set",
    **dict.fromkeys(("dodge_dv", "parry_dv", "excellency_cap"), "worked out"),
    **dict.fromkeys(("ranged_attack", "range", "perfect", "target", "specialty", "channel"), "none"),
    **dict.fromkeys(("Unit.target", "Solo.target"), "any enemy"),
    **dict.fromkeys(("Unit.facing", "Solo.facing"), "the nearest enemy"),
    "against": "every attacker",
    "arrives": "at the start",
    "bashing_soak": "as soak",
    "player": "the Storyteller",
    "Spending.perfect_at": "never",
    **dict.fromkeys(("personal_motes", "peripheral_motes", "Character.willpower", "Solo.willpower"), "not counted"),
    "Charm.excellency": "no",
    "Charm.ability": "none",
    "crowd": "its own, or the largest",
    "first_tick": "rolled",
    "spring_at": "its reach",
    "spring_on": "any",
    "ranged": "ranged if it can",
    "relays": "enough",
    "weapon": "chosen for it",
    "Character.role": "usual (hero)",
    "Condition.kind": "house rule",
    "Condition.to_tick": "no end",
    "Condition.area": "x, y on each line, in order round its edge",
    "Draw.weapon": "all of them",
    "Split.health": "first, second",
}
_OPTIONS: dict[str, dict[Any, str]] = {
    "ranged": {False: "close", True: "ranged"},
    "perfect": {False: "none", True: "against anything"},
    "excellency": {"first": "buys dice", "second": "buys successes"},
    "nature": {"terrestrial": "Dragon-Blooded", "exalt": "Solar or other Exalt"},
    "damage_tens": {1: "1 success", 2: "2 successes"},
    "morale_pool": {"morale": "Morale alone", "with_drill": "with Drill − Magnitude"},
    "rout_triggers": {"damage": "losses only"},
}
_EXPLAINED = {  # these are easily confused, so each has its meaning beneath it
    "hidden": "In the story: foes do not know that it is there until it attacks.",
    "secret": "At the table: left out of links, cards and reports.",
    "bystander": "Stays out of the battle until attacked or given an order.",
    "projection": "A supernatural voice, which halves the cost of a streamlined rally.",
}


class Control(NamedTuple):
    key: str
    label: str
    kind: str
    help: str = ""
    default: Any = None
    optional: bool = False
    options: tuple[Any, ...] = ()
    low: int | None = None
    high: int | None = None
    table: str = ""  # the name of the model that a table holds
    blank: str = ""  # what leaving it empty means

    @property
    def explanation(self) -> str:
        return _EXPLAINED.get(self.key, "")

    def wording(self, option: Any) -> str:
        """One of its options, as a menu shows it."""
        if option in _OPTIONS.get(self.key, ()):
            return _OPTIONS[self.key][option]
        if isinstance(option, bool):
            return "yes" if option else "no"
        return in_words(str(option))

    def is_long(self, options: Sequence[Any]) -> bool:
        """Whether a menu of these needs two columns of a form."""
        return any(len(self.wording(option)) > 17 for option in options)


def spelt(value: Any) -> str:
    """A value as it stands in a text box."""
    if isinstance(value, list | tuple):
        nested = any(isinstance(item, list | tuple) for item in value)
        return ("\n" if nested else ", ").join(map(spelt, value))
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value)


def summary(controls: Iterable[Control], data: Mapping[str, Any]) -> str:
    """The values that differ from their defaults, in a line: "Motes 4, Perfect defence parry"."""
    said = []
    for control in controls:
        value = data.get(control.key)
        if value is None or spelt(value) == spelt(control.default) or control.kind in ("notes", "table", "lines"):
            continue
        if control.kind == "tables":
            said += [str(row.get("name", control.table)) for row in value]
        elif control.kind == "flag":
            said.append(control.label if value else f"{control.label}: no")
        elif control.kind == "choice":
            said.append(f"{control.label}: {control.wording(value)}")
        else:
            said.append(f"{control.label} {spelt(value).replace('_', ' ')}")
    return ", ".join(said)


def label(key: str) -> str:
    return _LABELS.get(key) or capital(in_words(key))


def _kind(key: str, shapes: list[dict[str, Any]]) -> str:
    first, types = shapes[0], {shape.get("type") for shape in shapes}
    if key == "morale":
        return "morale"
    if "$ref" in first:
        return "table"
    if all("enum" in shape or shape.get("type") == "boolean" for shape in shapes):
        return "choice"
    if types == {"array"}:
        item = first.get("items", {})
        if "$ref" in item:
            return "tables"
        return "lines" if item.get("type") == "array" else "list"
    if "array" in types:
        return "numbers or text"
    if types <= {"integer", "number"}:
        return "dots" if key in _RATED_IN_DOTS else "number"
    return "notes" if key in ("notes", "description") else "text"


def _control(model: str, key: str, schema: dict[str, Any]) -> Control:
    union = [inner for shape in schema.get("anyOf", [schema]) for inner in shape.get("anyOf", [shape])]
    shapes = [shape for shape in union if shape.get("type") != "null"]
    first, optional, kind = shapes[0], len(shapes) < len(union), _kind(key, shapes)
    options: tuple[Any, ...] = ()
    if kind == "choice":
        options = tuple(option for shape in shapes for option in shape.get("enum", (False, True)))
    if options == (False, True) and not optional:
        kind = "flag"
    usual = "usual" if optional and kind in ("dots", "number", "choice") else ""
    return Control(
        key=key,
        label=schema.get("label") or _LABELS.get(f"{model}.{key}") or label(key),
        kind=kind,
        help=schema.get("description", ""),
        default=schema.get("default"),
        optional=optional,
        options=options,
        low=first.get("minimum", first.get("ge")),
        high=first.get("maximum", first.get("le")),
        table=first.get("items", first).get("$ref", "").rpartition("/")[2],
        blank=schema.get("blank") or _WHEN_BLANK.get(f"{model}.{key}") or _WHEN_BLANK.get(key, usual),
    )


def tables_of(model: type[Model]) -> dict[str, dict[str, Control]]:
    """The controls of a model, and of each model inside it, by the model's name."""
    return _tables_of(model, tuple(tactic_names.DEFINED))


@cache
def _tables_of(model: type[Model], own_tactics: tuple[str, ...]) -> dict[str, dict[str, Control]]:
    """A schema lists the tactics, so it is read again when a user defines one."""
    schema = model.model_json_schema()
    return {
        name: {key: _control(name, key, field) for key, field in table.get("properties", {}).items()}
        for name, table in {**schema.get("$defs", {}), model.__name__: schema}.items()
    }


def worded(default: Any, label: str = "", blank: str = "") -> Any:
    """A field of a model that exists only to be a form, with its own label or words for being left empty."""
    return Field(default=default, json_schema_extra={"label": label, "blank": blank})


def typed(control: Control, value: Any, options: Sequence[Any]) -> Any:
    """What a control's text stands for. None leaves the key out, and the model judges all the rest."""
    if not isinstance(value, str):
        return value
    if not value.strip():
        return None
    if options:
        return next((option for option in options if str(option) == value), value)
    if control.kind == "lines":
        return [_items(line) for line in value.splitlines() if line.strip()]
    starts_a_list = re.match(r"[\[(\s]*[-−+]?[\d.]+\s*,", value)
    if control.kind == "list" or (control.kind == "numbers or text" and starts_a_list):
        return _items(value.replace("−", "-").strip("[]() "))
    return value


def _items(text: str) -> list[str]:
    if re.fullmatch(r"\s*[-+]?[\d.]+\s+[-+]?[\d.]+\s*", text):  # a pair of numbers needs no comma
        return text.split()
    return [item.strip() for item in text.split(",") if item.strip()]
