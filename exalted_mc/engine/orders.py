"""What a combatant can be told to do. The rulesets say what each order costs and does."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, InstanceOf, PlainSerializer, field_validator, model_validator

from exalted_mc import limits
from exalted_mc.errors import ScenarioError, brief
from exalted_mc.model import Effect, Model
from exalted_mc.model.base import Bonus, Choice, Degrees, Name, Names, Number, Point, Speed, Trait, either
from exalted_mc.model.character import Amount, Stunt, Virtue
from exalted_mc.model.combatants import Formation
from exalted_mc.model.tactic_names import Tactic

Effects = Annotated[tuple[Effect, ...], Field(max_length=20)]
ORDERS: dict[str, type["Order"]] = {}
KINDS: dict[type, frozenset[type]] = {}  # all that each order is an instance of, since isinstance is slow on a model
NAMING_KEYS = ("target", "targets", "to", "ward", "group", "unit", "units", "crowd", "name", "hero", "commander")


class Order(Model):
    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        cls.positional = tuple(key for key, field in cls.__pydantic_fields__.items() if field.kw_only is False)
        ORDERS.setdefault(cls.__name__, cls)
        KINDS[cls] = frozenset(cls.__mro__)

    def plain(self) -> dict[str, Any]:
        return {"order": type(self).__name__, **super().plain()}


def parse_order(data: Any) -> Order:
    """Read back what `Order.plain` gave."""
    if isinstance(data, Order):
        return data
    if not isinstance(data, Mapping) or str(data.get("order")) not in ORDERS:
        raise ScenarioError(f"{brief(data)} is not an order. Give one such as mc.Attack(target) or mc.Guard().")
    return ORDERS[data["order"]].parse({key: value for key, value in data.items() if key != "order"})


class Stunted(Model):
    """What orders and defences share: a stunt, and how their costs are paid."""

    stunt: Stunt = 0
    reward: Annotated[Literal["motes", "willpower"], Choice] = "motes"
    """What the stunt gives back if it succeeds. Willpower needs two dice or more."""
    peripheral: bool = False
    """Pay from the peripheral pool before the personal."""
    allow: bool = False
    """Use the Charms even where their timing, cost or cap forbids it."""

    @model_validator(mode="after")
    def _reward_is_earned(self) -> Self:
        if self.reward == "willpower" and self.stunt < 2:
            raise ValueError("only a stunt of 2 or 3 dice gives back Willpower")
        return self


class Helped(Stunted):
    """What a character can add to a roll or a DV."""

    excellency: Amount = 0
    """The dice bought with a First Excellency, or the successes bought with a Second."""
    specialty: Name | None = None
    willpower: bool = False
    """Spend 1 Willpower for a success."""
    channel: Virtue | None = None
    """Spend 1 Willpower for this Virtue's rating in dice."""
    charms: Names = ()
    effects: Effects = ()
    """Further modifiers, each under its own label."""

    @property
    def buys(self) -> bool:
        return bool(self.excellency or self.specialty or self.willpower or self.channel)

    @model_validator(mode="after")
    def _one_use_of_willpower(self) -> Self:
        if self.willpower and self.channel:
            raise ValueError("Willpower buys a success or channels a Virtue, not both on one roll")
        return self


class Rolled(Order, Helped):
    """An order whose roll can be helped."""

    dice: Annotated[int, Field(ge=-100, le=100), Number] = 0
    """Bonus dice, or an internal penalty."""
    successes: Bonus = 0
    """Automatic successes, or an external penalty."""


class Attack(Rolled):
    """Attack a unit, a solo, or a named character inside a unit."""

    target: Name = Field(kw_only=False)
    ranged: bool | None = None
    """Left out, it shoots if it can."""
    weapon: Name | None = None
    damage: Bonus = 0
    """Added to raw damage."""
    hull: bool = False
    """Strike the target's hull."""
    unexpected: bool = False
    unblockable: bool = False
    """It meets only Dodge, or a perfect defence."""
    undodgeable: bool = False
    """It meets only Parry, or a perfect defence."""
    strike_guardian: bool = False
    """On beating a guardian's parry, strike the guardian and not the ward."""
    called_shot: bool = False
    """Strike the unit's commander or, if it has none, its built-in officer."""
    item: Name | None = None
    """Strike something that the target carries. She defends as usual, and the Storyteller says what a hit does."""


class Thrust(Attack):
    """A piercing attack with a thrusting weapon, at −2 DV."""


class Envelop(Attack):
    """Hold a smaller unit in place instead of wounding it."""


class Flurry(Order):
    """Several actions on one tick, each with fewer dice."""

    actions: Annotated[
        tuple[
            Annotated[InstanceOf[Order], BeforeValidator(parse_order), PlainSerializer(lambda one: one.plain())], ...
        ],
        Field(min_length=2, max_length=10),
    ] = Field(kw_only=False)

    @classmethod
    def _by_position(cls, args: tuple[Any, ...], keys: Mapping[str, Any]) -> dict[str, Any]:
        return super()._by_position((args,) if args and isinstance(args[0], Order) else args, keys)


class Aim(Order):
    """Study a target, for up to three more dice on the next attack."""

    target: Name = Field(kw_only=False)


class Guard(Order):
    """Stand ready at full DV. Another order can abort it on any tick."""


class Inactive(Order):
    """Helpless, at DV 0, until the ticks pass or another order is given."""

    ticks: Annotated[int, Field(ge=1, le=limits.TICKS), Number] = 5


class Action(Rolled):
    """Anything else: it takes time, lowers DV, and may call for a roll."""

    label: Name = Field(kw_only=False)
    speed: Speed = 5
    dv: Bonus = -1
    """The DV penalty, with or without its minus sign."""
    focused: bool = False
    """Give it full attention: no dice lost, and no DV at all."""
    pool: Amount = 0
    """The dice to roll, if any."""
    difficulty: Trait = 1
    physical: bool = True
    """Lying prone costs it a success."""


class Move(Order):
    """Head for a combatant, or go to a place and stay there. It takes no action."""

    to: Annotated[Point | Name, either("a name or [x, y] in yards")] | None = Field(default=None, kw_only=False)
    mode: Annotated[Literal["run", "swim", "climb", "fly"], Choice] = "run"
    difficulty: Trait = 0
    """Of a Dexterity + Athletics roll on treacherous ground."""


class Dash(Move):
    """Run flat out for three ticks, at −2 DV."""


class Charge(Dash):
    """A unit's Dash."""


class Turn(Rolled):
    """Face another way. More than 90° takes an action and a command roll."""

    facing: Degrees = Field(kw_only=False)


class Draw(Order):
    """Ready a sheathed weapon, or all of them."""

    weapon: Name | None = Field(default=None, kw_only=False)


class Rise(Order):
    """Get up from prone."""


class Jump(Order):
    """Leap, as far as the Storyteller allows."""


class Blockade(Order):
    """Stand in the way of up to three enemies."""

    targets: Annotated[Names, Field(min_length=1, max_length=3)] = Field(kw_only=False)


class DefendOther(Order):
    """Parry for someone close by."""

    ward: Name = Field(kw_only=False)


class Coordinate(Rolled):
    """Time a group's attacks on one target for the tick of one's next action."""

    target: Name = Field(kw_only=False)
    group: Annotated[Names, Field(min_length=2)] = Field(kw_only=False)
    focused: bool = False
    """Give it full attention: no dice lost, and no DV at all."""


class UseCharm(Rolled):
    """Use a simple Charm as the action, or a reflexive one on any tick."""

    charm: Name = Field(kw_only=False)
    target: Name | None = None
    """For a simple Charm that makes an attack, which a stunt or the rest of a Combo can help."""


class JoinUnit(Order):
    """Join a unit or switch to another. It is free on the character's own action."""

    unit: Name = Field(kw_only=False)
    role: Annotated[Literal["commander", "hero", "sorcerer", "relay"], Choice] | None = None
    """Left out: commander if it has none, else hero."""


class LeaveUnit(Order):
    """Step out of a unit, as a character or a stored unit. It takes no action."""


class Rally(Rolled):
    """Call a crowd to the ranks or, under the standard rules, win back Endurance or a relay."""

    crowd: Name | None = Field(default=None, kw_only=False)
    """Left out: its own fled troops, or else the largest friendly crowd."""
    restore: Annotated[Literal["magnitude", "endurance", "relay"], Choice] = "magnitude"
    projection: bool = False
    """Supernatural projection, for this rally."""


class Split(Rolled):
    """Become two units, each one Magnitude smaller."""

    name: Name | None = Field(default=None, kw_only=False)
    """Of the second unit."""
    hero: Name | None = None
    """Who commands the second unit."""
    health: tuple[Trait, Trait] | None = None
    """Streamlined: how the two share the health."""

    @field_validator("health", mode="before")
    @classmethod
    def _two_numbers(cls, given: object) -> object:
        if isinstance(given, list | tuple) and len(given) != 2:
            raise ValueError("must be two numbers with a comma between, one for each half")
        return given


class Merge(Rolled):
    """Become one with a friendly unit."""

    unit: Name = Field(kw_only=False)
    commander: Name | None = None
    """Who leads the merged unit."""


class ChangeFormation(Rolled):
    """Take up another formation, on a command roll."""

    formation: Formation = Field(kw_only=False)


class Disengage(Rolled):
    """Try to break free of a melee. It takes no action."""


class Signal(Order):
    """Give friendly units a new tactic."""

    units: Annotated[Names, Field(min_length=1)] = Field(kw_only=False)
    tactic: Tactic = Field(default="attack", kw_only=False)
    target: Name | None = None


class Sorcery(Order, Stunted):
    """Cast one of her own spells by its name, or any other whose effect the Storyteller gives."""

    spell: Name = Field(default="a spell", kw_only=False)
    target: Name | None = None
    targets: Names = ()
    """For a spell that strikes several."""
    circle: Annotated[int, Field(ge=1, le=3), Number] = 1
    levels: Amount = 0
    """Health levels dealt outright."""
    damage: Amount = 0
    """Damage dice, rolled without soak."""


del ORDERS["Rolled"]


class Defence(Helped):
    """How one combatant meets this tick's attacks."""

    name: Name
    against: Name | None = None
    """One attacker; all of them if left out."""
    dv: Bonus = 0
    soak: Bonus = 0
    perfect: Annotated[bool | Annotated[Literal["dodge", "parry"], Choice], either('true, "dodge" or "parry"')] = False


class Given(NamedTuple):
    name: str
    order: Order


class Plan(NamedTuple):
    """All that has been declared for the coming tick."""

    free: tuple[Given, ...] = ()  # orders that take no action, as given
    actions: tuple[Given, ...] = ()  # one a combatant at most
    defences: tuple[Defence, ...] = ()

    def action_of(self, name: str) -> Order | None:
        for who, order in self.actions:
            if who == name:
                return order
        return None

    def without_orders(self, name: str) -> "Plan":
        """Return the plan with none of this combatant's orders. Its defences stay."""
        free, actions = (tuple(given for given in each if given.name != name) for each in (self.free, self.actions))
        return Plan(free, actions, self.defences)

    def defence_of(self, name: str, attacker: str | None) -> Defence | None:
        """Return her defence against this attacker or, failing that, against everyone."""
        own = {defence.against: defence for defence in self.defences if defence.name == name}
        return own.get(attacker) or own.get(None)


NO_PLAN = Plan()


def parts(order: Order) -> tuple[Order, ...]:
    """Return the actions of a flurry, or else the order itself."""
    return order.actions if isinstance(order, Flurry) else (order,)


def names_in(order: Order) -> tuple[str, ...]:
    """Return the combatants and crowds that an order names."""
    names: list[str] = []
    for part in parts(order):
        for key in NAMING_KEYS:
            value = getattr(part, key, None)
            names += [name for name in (value if isinstance(value, tuple) else [value]) if isinstance(name, str)]
    return tuple(names)


def is_focused(order: Order) -> bool:
    return isinstance(order, Action | Coordinate) and order.focused


def is_attack(order: Order) -> bool:
    return isinstance(order, Attack) or (isinstance(order, UseCharm | Sorcery) and bool(names_in(order)))
