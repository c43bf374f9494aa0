"""All that one side knows of the battle. Seats are drawn from this, and never from the battle itself."""

from collections.abc import Collection
from hashlib import sha256
from typing import Literal, get_args

from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle import Battle, veil
from exalted_mc.battle.secrecy import Onlooker
from exalted_mc.engine import orders as o
from exalted_mc.views.timeline import Timeline

EnemySheets = Literal["all", "rough", "seen"]
ENEMY_SHEETS: tuple[EnemySheets, ...] = get_args(EnemySheets)


class Sight:
    battle: Battle  # redacted
    timeline: Timeline
    veiled: dict[str, str]  # the enemies whose numbers are not shown, each with a rough word or none
    attacks: list[tuple[str, str]]  # those about to be made on this side, as attacker and target
    plan: o.Plan  # the side's own, with the orders behind those attacks unless the enemy is veiled
    rolling: bool  # whether the battle waits for a roll, even one that this side does not see
    stamp: str  # of the state, and then of the pending roll; the same state has the same one after a restart

    def __init__(self, side: str, enemy_sheets: EnemySheets) -> None:
        self.side, self.enemy_sheets = side, enemy_sheets
        self._onlooker = Onlooker(side, veiled=enemy_sheets != "all")
        self._looked_at: tuple[object, ...] = ()

    def look(self, whole: Battle, also_secret: Collection[str] = ()) -> None:
        whole = whole.copy()  # another thread may play on meanwhile
        now, first = (whole.journal.frame, whole.journal.dice, frozenset(also_secret)), not self._looked_at
        if not first and now[0] is self._looked_at[0] and now[1:] == self._looked_at[1:]:
            return
        self.battle, self._looked_at = self._onlooker.look(whole, also_secret), now
        frame, state = self.battle.journal.frame, self.battle.state
        if first:
            self.timeline = Timeline(frame.entry)
        self.timeline.follow(frame.entry)
        enemies = [one.name for one in state if one.side != self.side and self.enemy_sheets != "all"]
        rough = self.enemy_sheets == "rough"
        self.veiled = {name: veil.condition(whole.state, whole.state[name]) if rough else "" for name in enemies}
        self.rolling = bool(whole.pending)
        self._hear_attacks(whole)
        told = len(self.timeline.pages), [event.text for event in frame.entry.events], [one.health for one in state]
        self.stamp = f"{_digest(told)}.{_digest((frame.key, frame.pending))}"

    @property
    def over(self) -> bool:
        """A side that sees no enemy at all has not won: it has yet to meet one."""
        return self.battle.over and len(self.battle.state.sides) > 1

    def _hear_attacks(self, whole: Battle) -> None:
        """An attack is declared before it is met, so its target learns of it, and of no other order."""
        seen, roll = self.battle.state.combatants, self.battle.pending
        if self.over:
            acting = []
        elif whole.pending:
            acting = [roll.unit] if roll and roll.kind == "attack" else []
        else:
            acting = [*whole.ready, *(name for name, _ in whole.plan.actions)]
        self.attacks, self.plan = [], self.battle.plan
        for name in dict.fromkeys(name for name in acting if name in seen and seen[name].side != self.side):
            coming = preview(whole.state, whole.plan, name)
            targets = [roll.target or ""] if roll else coming.targets
            targets = [target for target in targets if target in seen and seen[target].side == self.side]
            self.attacks += [(name, target) for target in targets]
            action = next((act.order for act in coming.acts if act.action.speed), None)
            if targets and action and not self.veiled and all(each in seen for each in o.names_in(action)):
                self.plan = self.plan._replace(actions=(*self.plan.actions, o.Given(name, action)))


def _digest(value: object) -> str:
    return sha256(repr(value).encode()).hexdigest()[:12]
