"""What players do to the real battle: hand in orders, answer rolls, ask for stunts and say that they are ready."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from exalted_mc import limits
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.battle import Battle
from exalted_mc.battle.choices import orders_of
from exalted_mc.engine import orders as o
from exalted_mc.engine.state import need
from exalted_mc.errors import ExaltedError, OrderError
from exalted_mc.panes.defending import usual_defence
from exalted_mc.table import seating
from exalted_mc.table.advice_queue import AdviceQueue
from exalted_mc.table.sight import EnemySheets, Sight

UNDER_WAY = "The dice for this tick are already being rolled, so it is too late for that. Ask the Storyteller to undo."


class Stunt(NamedTuple):
    player: str
    name: str  # of the combatant
    against: str | None  # the attacker, if it is a defence
    words: str
    dice: int | None = None  # none until the Storyteller has awarded some


class StuntedOrder(NamedTuple):
    order: o.Order
    part: int  # of a flurry

    def with_dice(self, dice: int) -> o.Order:
        if not isinstance(self.order, o.Flurry):
            return self.order.replace(stunt=dice)
        parts = [each.replace(stunt=dice) if n == self.part else each for n, each in enumerate(self.order.actions)]
        return self.order.replace(actions=parts)


def stunted(battle: Battle, name: str) -> StuntedOrder | None:
    """The order that her stunt would help. In a flurry, it is the first action that can use one."""
    for act in reversed(preview(battle.state, battle.plan, name).acts):
        for part, (order, step) in enumerate(act.action.steps(act.order)):
            if isinstance(order, o.Stunted) and (step.rolls or step.strike or isinstance(order, o.Sorcery)):
                return StuntedOrder(act.order, part)
    return None


def plan_of(plan: o.Plan, names: Collection[str]) -> o.Plan:
    """Only what these combatants have declared."""
    return o.Plan(*(tuple(each for each in part if each.name in names) for part in plan))  # type: ignore[arg-type]


def _changed(names: Collection[str], before: o.Plan, after: o.Plan) -> list[str]:
    return [name for name in names if plan_of(before, [name]) != plan_of(after, [name])]


class Play:
    """Whoever changes it holds the lock of the battle's journal. `changed` may be called from any thread."""

    def __init__(self, battle: Battle, changed: Callable[[], None]) -> None:
        self.seats: seating.Seats = {}
        self.enemy_sheets: EnemySheets = "all"
        self.auto_step = False
        self.advice = True
        self.questions = AdviceQueue(lambda: self.changed())
        self.also_secret: frozenset[str] = frozenset()
        self.changed, self._sights = changed, dict[tuple[str, EnemySheets], Sight]()
        self.unsubscribe: Callable[[], None] = lambda: None
        self.stunts: tuple[Stunt, ...] = ()
        self.follow(battle)

    def follow(self, battle: Battle) -> None:
        self.unsubscribe()
        self.battle, self._tick = battle, battle.tick
        self.ready: frozenset[str] = frozenset()
        self.missed, self.stunts = self.waiting_stunts, ()  # the missed were waiting when their tick or battle was left
        self._before_award: dict[Stunt, o.Plan] = {}
        self._stunts_of_tick: dict[int, tuple[Stunt, ...]] = {}  # for Undo and Redo to come back to
        self._plan = battle.plan  # as the players know it
        self.overruled: dict[str, list[str]] = {}  # by player, those whose orders have changed without him
        self.unsubscribe = battle.subscribe(self._moved)

    @property
    def waiting_stunts(self) -> tuple[Stunt, ...]:
        return tuple(each for each in self.stunts if each.dice is None)

    def _moved(self) -> None:
        if self._tick != self.battle.tick:
            self.missed = self.waiting_stunts
            self._stunts_of_tick[self._tick] = self.stunts
            self._tick, self.ready, self.overruled = self.battle.tick, frozenset(), {}
            self.stunts = self._stunts_of_tick.pop(self._tick, ())
        elif self._plan != self.battle.plan:
            self._note_overruled()
        self._plan = self.battle.plan
        undone = [each for each in self.stunts if each.dice and self._before_award.get(each) == self.battle.plan]
        self.stunts = tuple(each._replace(dice=None) if each in undone else each for each in self.stunts)
        self.changed()

    def _note_overruled(self) -> None:
        """A player was ready with the orders that he saw, so he is asked again if Undo or anyone changes them."""
        for player in self.seats:
            own = seating.commanded(self.seats, player, self.battle.journal.frame.entry)
            if names := _changed(own, self._plan, self.battle.plan):
                self.overruled[player] = names
                self.ready -= {player}

    @property
    def gives_advice(self) -> bool:
        """A chance of winning would be worthless without the enemy's numbers, and with them would give them away."""
        return self.advice and self.enemy_sheets == "all"

    def side_of(self, player: str) -> str:
        return seating.side_of(self.seats, player, self.battle.state)

    def sight(self, player: str) -> Sight:
        """Seats on one side share it. Only the table's worker thread may call this."""
        key = self.side_of(player), self.enemy_sheets
        if key not in self._sights:
            self._sights[key] = Sight(*key)
        self._sights[key].look(self.battle, self.also_secret)
        return self._sights[key]

    def commanded(self, player: str) -> tuple[str, ...]:
        return seating.commanded(self.seats, player, self.sight(player).battle.journal.frame.entry)

    def is_due(self, player: str) -> bool:
        """Whether this tick needs a word from the player: to act, or to meet an attack."""
        sight, own = self.sight(player), self.commanded(player)
        involved = [*sight.battle.ready, *(target for _, target in sight.attacks)]
        return not (sight.over or self.battle.pending) and any(name in own for name in involved)

    def hand_in(self, player: str, before: o.Plan, after: o.Plan) -> None:
        """Carry over what a player has changed in his copy of the plan.

        The orders were checked against what he sees, and are not checked again, since a refusal would tell him of
        a secret. The tick makes void any that a secret forbids.
        """
        battle = self.battle
        names = _changed(self.commanded(player), before, after)
        if not names:
            return
        if battle.pending:
            need((before.free, before.actions) == (after.free, after.actions), UNDER_WAY)
        others, own = plan_of(battle.plan, battle.state.combatants.keys() - names), plan_of(after, names)
        with battle.journal.change(whole=False):
            if battle.pending:  # only a defence can be added now, and the tick must be tried again with it
                for defence in own.defences:
                    if defence not in before.defences:
                        _without_reason(battle.defend, **dict(defence))
            else:
                plan = o.Plan(others.free + own.free, others.actions + own.actions, others.defences + own.defences)
                battle.journal.frame = battle.journal.frame._replace(plan=plan)
        self._plan, self.ready = battle.plan, self.ready - {player}

    def answer(self, player: str, successes: int | None, botch: bool) -> None:
        battle, tick = self.battle, self.battle.tick
        need(battle.pending and battle.pending.unit in self.commanded(player), "No roll of yours is waiting.")
        with battle.journal.change(whole=False):
            _without_reason(battle.answer, successes, botch=botch)
            if battle.tick > tick:
                battle.skip_idle_ticks()

    def set_ready(self, player: str, ready: bool) -> None:
        self.ready = self.ready | {player} if ready else self.ready - {player}
        self.step_if_ready()

    def step_if_ready(self) -> None:
        if self.auto_step and self.battle.tick == self._tick and not self.waiting_stunts:
            due = {player for player in self.seats if self.is_due(player)}
            if due and due <= self.ready:
                _without_reason(self.battle.advance)

    def ask(self, stunt: Stunt) -> None:
        need(stunt.against or not self.battle.pending, UNDER_WAY)
        need(stunt.words, "Describe the stunt first.")
        need(len(stunt.words) <= limits.STUNT_LETTERS, f"Keep a stunt to {limits.STUNT_LETTERS} letters.")
        self.stunts = (*(each for each in self.stunts if each[:3] != stunt[:3]), stunt)

    def award(self, stunt: Stunt, dice: int) -> None:
        battle, name, before = self.battle, stunt.name, self.battle.plan
        dice = limits.whole("A stunt's dice", dice, 0, 3)
        need(stunt in self.stunts, f"{stunt.player} has changed that stunt, or its tick is over.")
        by_tactic = False
        if stunt.against:
            known = usual_defence(battle, name, stunt.against)
            if dice or known.stunt:
                battle.defend(**dict(known.replace(stunt=dice)))
        else:
            helped = stunted(battle, name)
            need(helped or not dice, f"{name} has no order that a stunt can help. Give it one, or award no dice.")
            if helped and (dice or helped.order in orders_of(before, name)):
                battle.order(name, helped.with_dice(dice))
                by_tactic = helped.order not in orders_of(before, name)
        if not by_tactic:  # or else it may not be the action that he saw, and he is told
            self._plan = battle.plan
        if battle.plan != before:  # so that Undo puts the stunt before her again
            self._before_award[stunt._replace(dice=dice)] = before
        self.stunts = tuple(each._replace(dice=dice) if each == stunt else each for each in self.stunts)


def _without_reason(call: Callable[..., None], *args: object, **keys: object) -> None:
    """The real battle's refusal could name a secret."""
    try:
        call(*args, **keys)
    except ExaltedError:
        raise OrderError("That cannot be done just now. Ask the Storyteller.") from None
