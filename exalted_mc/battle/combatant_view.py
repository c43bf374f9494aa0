"""How one combatant stands, as `battle[name]` tells it."""

from exalted_mc.battle import sheets
from exalted_mc.display import Drawn
from exalted_mc.engine.state import State
from exalted_mc.model import Solo, Unit
from exalted_mc.rules.common import characters, essence
from exalted_mc.rules.standard.numbers import formation


class CombatantView(Drawn):
    """One combatant at one moment. It does not follow the battle on."""

    def __init__(self, state: State, name: str) -> None:
        self.state, self.combatant = state, state[name]

    @property
    def name(self) -> str:
        return self.combatant.name

    @property
    def side(self) -> str:
        return self.combatant.side

    @property
    def status(self) -> str:
        """fighting, waiting, standing by or inside; or destroyed, fallen, sunk, withdrawn or merged."""
        return self.combatant.status

    @property
    def host(self) -> str | None:
        """The unit that it is inside."""
        return self.combatant.host

    @property
    def magnitude(self) -> int:
        return self.combatant.magnitude

    @property
    def health(self) -> int:
        """The levels left on its current track."""
        return self.combatant.health

    @property
    def troops(self) -> int:
        return self.combatant.troops

    @property
    def endurance(self) -> int:
        return self.combatant.endurance

    @property
    def ammunition(self) -> int:
        return self.combatant.ammunition

    @property
    def hull_health(self) -> int:
        return self.combatant.hull

    @property
    def motes(self) -> int | None:
        """Left in both pools together; None if she has no pools. A unit's are its commander's."""
        hero = characters.leading(self.state, self.combatant)
        return hero.motes if hero and essence.has_motes(hero.person) else None

    @property
    def willpower(self) -> int | None:
        """None if her sheet gives no Willpower."""
        hero = characters.leading(self.state, self.combatant)
        return hero.willpower if hero and hero.person.willpower is not None else None

    @property
    def anima(self) -> int:
        """The peripheral motes that she has spent in this battle."""
        hero = characters.leading(self.state, self.combatant)
        return hero.anima if hero else 0

    @property
    def next_tick(self) -> int:
        return self.combatant.next_tick

    @property
    def formation(self) -> str | None:
        """Under the standard rules."""
        shape = formation(self.state, self.combatant) if self.state.ruleset.uses("formation") else None
        return shape.name if shape else None

    @property
    def engaged(self) -> tuple[str, ...]:
        return tuple(self.state.engaged_with(self.combatant))

    @property
    def position(self) -> tuple[float, float] | None:
        return self.state.outermost(self.combatant).position

    @property
    def facing(self) -> float:
        return self.combatant.facing

    @property
    def numbers(self) -> dict[str, int]:
        """The derived numbers on its card, such as "DV" and "Soak"."""
        figures = {} if self.combatant.gone else self.state.ruleset.figures(self.state, self.combatant)
        return {label: terms.total for label, terms in figures.items()}

    @property
    def sheet(self) -> Unit | Solo:
        """Its traits as they are now."""
        return sheets.sheet_of(self.state, self.combatant)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CombatantView) and self.combatant == other.combatant

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        size = f"Magnitude {self.magnitude}, " if self.combatant.is_unit else ""
        status = "its side has broken" if self.side in self.state.broken and not self.combatant.gone else self.status
        return f"<{self.name} ({self.side}): {size}health {self.health}, {status}>"
