"""Battle: the one mutable thing. Each of its calls is all or nothing, and safe from any thread."""

import secrets
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, Self

from exalted_mc import limits
from exalted_mc.battle import legal, next_battle, rolls, setup, sheets
from exalted_mc.battle.combatant_view import CombatantView
from exalted_mc.battle.dice import Answer, DiceSource
from exalted_mc.battle.history import Entry, Frame, Reroll, Task, with_withdrawn
from exalted_mc.battle.journal import Journal
from exalted_mc.battle.tasks import attempt
from exalted_mc.display import Drawn
from exalted_mc.engine.dice import KINDS, Roll
from exalted_mc.engine.orders import Defence, Order, Plan
from exalted_mc.engine.state import State, need
from exalted_mc.english import count
from exalted_mc.errors import OrderError, brief, suggest
from exalted_mc.model import Condition, Crowd, Effect, Scenario, Solo, Unit
from exalted_mc.rules.common import declaring, victory


class Battle(Drawn):
    """A scenario being fought. Making one rolls Join Battle, and leaves it at the start of tick 0.

    `manual` asks for real dice: True for everyone, or the sides or combatants who roll their own.
    `manual_kinds` limits that to some kinds of roll, such as {"attack", "damage"}.
    """

    def __init__(
        self,
        scenario: Scenario,
        *,
        seed: int | None = None,
        manual: bool | Iterable[str] = False,
        manual_kinds: Iterable[str] | None = None,
    ) -> None:
        # A short seed could be searched for from the dice that players see, and would tell them every roll to come.
        seed = secrets.randbelow(10**15) if seed is None else limits.whole("seed", seed, -(2**64), 2**64)
        state = setup.starting_state(scenario)
        dice = DiceSource(seed).with_manual(state, manual, manual_kinds)
        self._scenario = scenario
        self.journal = Journal(dice, attempt(Frame(Entry(state)), Task("join"), dice))

    # The rest of the package also uses members that users are not promised. tests/test_house.py lists them.

    @classmethod
    def from_journal(cls, scenario: Scenario, journal: Journal) -> Self:
        battle = cls.__new__(cls)
        battle._scenario, battle.journal = scenario, journal
        return battle

    @property
    def state(self) -> State:
        return self.journal.frame.entry.state

    @property
    def plan(self) -> Plan:
        return self.journal.frame.plan

    @property
    def scenario(self) -> Scenario:
        """The scenario that it began from."""
        return self._scenario

    @property
    def seed(self) -> int:
        return self.journal.dice.seed

    @property
    def tick(self) -> int:
        """The tick about to be resolved."""
        return self.state.tick

    @property
    def ready(self) -> list[str]:
        """The names of those due to act on this tick."""
        return [one.name for one in self.state.ready] if self.journal.frame.entry.parent else []

    @property
    def pending(self) -> Roll | None:
        """The roll that is waiting for an answer."""
        return self.journal.frame.pending

    @property
    def crowds(self) -> tuple[Crowd, ...]:
        return self.state.crowds

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """The house rules, weather and terrain, as they now stand."""
        return self.state.conditions

    @property
    def over(self) -> bool:
        return victory.verdict(self.state).over

    @property
    def winner(self) -> str | None:
        return victory.verdict(self.state).winner

    @property
    def result(self) -> str:
        """Why it ended, or that it has not."""
        return victory.verdict(self.state).result

    def __getitem__(self, name: str) -> CombatantView:
        return CombatantView(self.state, name)

    def __iter__(self) -> Iterator[str]:
        """The names of the units and solos, without the characters who have never left their unit."""
        return iter([one.name for one in self.state if one.listed or one.status == "standing by"])

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.state.combatants

    def __repr__(self) -> str:
        where = f"waiting for {self.pending}" if self.pending else self.result if self.over else f"tick {self.tick}"
        return f"<Battle {self._scenario.name!r}: {where}>"

    def copy(self) -> Self:
        """An independent battle at the same point, with the same dice to come, and its own undo and redo."""
        return self.from_journal(self._scenario, self.journal.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def subscribe(self, callback: Callable[[], None]) -> Callable[[], None]:
        """Have `callback()` called after each change. Call the function that this returns to stop."""
        need(callable(callback), f"Subscribe with a function of no arguments, not {brief(callback)}.")
        return self.journal.subscribe(callback)

    def legal_orders(self, name: str) -> list[Order]:
        """An order for each action and target that a combatant may take now. None is legal while a roll is pending."""
        frame = self.journal.frame
        one = frame.entry.state[name]
        return [] if frame.pending else legal.legal_orders(frame.entry.state, frame.plan, one.name)

    def order(self, name: str, order: Order | None) -> None:
        """Say what a combatant does on this tick, in place of its tactic. None takes back its orders and defences."""
        with self.journal.change(whole=False):
            self._need_settled()
            if order is None:
                plan = declaring.without_orders(self.plan, self.state[name].name)
            else:
                need(isinstance(order, Order), f"{brief(order)} is not an order. Give one such as mc.Guard().")
                plan = declaring.with_order(self.state, self.plan, name, order)
            self.journal.frame = self.journal.frame._replace(plan=plan)

    def set_orders(self, name: str, orders: Iterable[Order]) -> None:
        """Replace all of a combatant's orders at once. Its defences stay."""
        with self.journal.change(whole=False):
            self._need_settled()
            plan = self.plan.without_orders(self.state[name].name)
            for order in orders:
                plan = declaring.with_order(self.state, plan, name, order)
            if plan != self.plan:
                self.journal.frame = self.journal.frame._replace(plan=plan)

    def defend(
        self,
        name: str,
        *,
        against: str | None = None,
        stunt: int = 0,
        dv: int = 0,
        soak: int = 0,
        perfect: bool | Literal["dodge", "parry"] = False,
        charms: Iterable[str] = (),
        effects: Iterable[Effect] = (),
        allow: bool = False,
        excellency: int = 0,
        specialty: str | None = None,
        willpower: bool = False,
        channel: str | None = None,
        peripheral: bool = False,
        reward: str = "motes",
    ) -> None:
        """Meet this tick's attacks, or one attacker's, with a stunt or a Charm. It may answer a pending attack."""
        keys: dict[str, Any] = {"stunt": stunt, "dv": dv, "soak": soak, "perfect": perfect}
        keys |= {"charms": charms, "effects": effects}
        keys |= {"excellency": excellency, "specialty": specialty, "willpower": willpower, "channel": channel}
        keys |= {"peripheral": peripheral, "reward": reward}
        with self.journal.change(whole=False):
            task = self.journal.frame.task
            if task and task.verb != "tick":
                self._need_settled()
            defence = Defence.parse({"name": name, "against": against, "allow": allow, **keys})
            self.journal.frame = self.journal.frame._replace(
                plan=declaring.with_defence(self.state, self.plan, defence)
            )
            if task:
                self._attempt(task)

    def step(self) -> None:
        """Resolve exactly one tick, even of a battle that is over."""
        with self.journal.change():
            need(self.tick < limits.TICKS, f"A battle stops at {limits.TICKS:,} ticks.")
            self._do("tick")

    def advance(self) -> None:
        """Step, and go on stepping until someone is due."""
        with self.journal.change():
            was_over = self.over
            self.step()
            self.skip_idle_ticks(stop_at_end=not was_over)

    def skip_idle_ticks(self, stop_at_end: bool = True) -> None:
        """Step through the ticks on which nobody is due."""
        with self.journal.change():
            while not (self.pending or self.ready or (stop_at_end and self.over)) and self.tick < limits.TICKS:
                if not any(one.fighting or one.status == "waiting" for one in self.state):
                    break
                self.step()

    def run(self, *, max_ticks: int = 300) -> None:
        """Play on until it is over, a roll is pending, or tick `max_ticks` is reached."""
        cap = limits.whole("max_ticks", max_ticks, 1, limits.TICKS)
        with self.journal.change():
            self._need_settled()
            while not (self.over or self.pending) and self.tick < cap:
                self.step()

    def answer(self, successes: int | None = None, *, botch: bool = False) -> None:
        """Give the successes on the pending roll's dice alone, or none to have them rolled."""
        with self.journal.change(whole=False):
            frame = self.journal.frame
            task, roll, key = frame.task, frame.pending, frame.key
            if not (task and roll and key):
                raise OrderError("No roll is pending.").in_python("step a battle that has manual=True")
            successes = _checked(roll, successes, botch)
            self._attempt(task._replace(answers=(*task.answers, Answer(key, roll.dice, successes, bool(botch)))))

    def set_dice(self, *, manual: bool | Iterable[str], manual_kinds: Iterable[str] | None = None) -> None:
        """Change whose rolls are made with real dice, from now on."""
        with self.journal.change(whole=False):
            self.journal.dice = self.journal.dice.with_manual(self.state, manual, manual_kinds)
            if task := self.journal.frame.task:
                self._attempt(task)

    def edit(self, name: str, /, **changes: Any) -> None:
        """Change a combatant's traits, or its health, endurance, ammunition, next_tick and the like.

        The name of a condition changes that: `battle.edit("Night", active=False)`.
        """
        with self.journal.change():
            if self.state.condition(name):
                self._do("edit_condition", name=name, changes=changes)
                return
            one = self.state[name]
            if one.status == "withdrawn" and changes.get("magnitude" if one.is_unit else "health"):
                self.bring_back(name)
            self._do("edit", name=name, changes=changes)

    def damage(self, name: str, levels: int = 0, *, dice: int = 0, hull: bool = False) -> None:
        """Deal health levels, or dice of damage past soak, with the Morale checks that follow."""
        levels, dice = limits.whole("The levels", levels, 0, 10_000), limits.whole("The dice", dice, 0, limits.DICE)
        self._do("damage", name=name, levels=levels, dice=dice, hull=bool(hull))

    def check_morale(self, name: str, trigger: str | None = None, *, harder: int = 0) -> None:
        """Call for a rout check: after a volley, flame, spell, engaged, superior, overwhelming or disengaging."""
        self._do("check_morale", name=name, trigger=trigger, harder=limits.whole("harder", harder, -30, 30))

    def add(self, unit: Unit | Solo | Crowd | Condition) -> None:
        """Bring in a latecomer, a crowd or a condition."""
        known = isinstance(unit, Unit | Solo | Crowd | Condition)
        need(known, f"Add a Unit, a Solo or a Crowd, or a Condition, not {brief(unit)}.")
        if isinstance(unit, Condition):
            self._do("add_condition", sheet=unit.plain())
        elif isinstance(unit, Crowd):
            self._do("add_crowd", sheet=unit.plain())
        else:
            self._do("add", sheet=unit.plain(), unit=isinstance(unit, Unit))

    def end_condition(self, name: str) -> None:
        """Remove a condition from the battle. To keep it for later, edit `active` instead."""
        self._do("end_condition", name=name)

    def put_in(self, name: str, condition: str, *, inside: bool = True) -> None:
        """With no map, put a combatant in a condition such as a wall or a river, or take it out."""
        self._do("put_in", name=name, other=condition, within=bool(inside))

    def withdraw(self, name: str) -> None:
        self._do("withdraw", name=name)

    def bring_back(self, name: str) -> None:
        """Return a combatant who has withdrawn to the field, as it was when it left."""
        self._do("bring_back", name=self.state[name].name)

    def concede(self, side: str) -> None:
        """The whole side leaves the field, and is beaten."""
        self._do("concede", side=side)

    def set_reach(self, name: str, other: str, *, within: bool) -> None:
        """Put two combatants out of each other's reach, or back within it."""
        self._do("set_reach", name=name, other=other, within=bool(within))

    def latest_rolls(self) -> list[rolls.MadeRoll]:
        """The rolls of the pending tick so far or, with none pending, those of the latest tick that had any."""
        frame, dice = self.journal.frame, self.journal.dice
        return rolls.pending_rolls(frame, dice) if frame.task else rolls.resolved_rolls(frame, dice)

    def correct(self, name: str, kind: str, successes: int, *, nth: int = 1, botch: bool = False) -> None:
        """Change the successes of one roll of the pending tick, or of the latest resolved one.

        Other rolls stand if their pools do, and so do the orders given since.
        """
        with self.journal.locked(), self.journal.change(whole=not self.pending):
            need(kind, "Say which kind of roll to correct, such as attack.")
            made = self._find_roll(name, kind, limits.whole("nth", nth, 1, limits.TICKS))
            answer = Answer(made.key, made.roll.dice, _checked(made.roll, successes, botch, needed=True), bool(botch))
            self._play_again(made, made.task._replace(answers=(*made.task.answers, answer)))

    def reroll(self, name: str, kind: str | None = None, *, nth: int | None = None) -> None:
        """Roll again what a combatant rolled in the latest tick: all of it, one kind, or the `nth` of that kind.

        Everyone else's dice stay as they fell, and the orders given since stand.
        """
        with self.journal.locked(), self.journal.change(whole=not self.pending):
            need(kind or nth is None, "To roll just one roll again, say which kind it is.")
            made = self._find_roll(name, kind, None if nth is None else limits.whole("nth", nth, 1, limits.TICKS))
            reroll = Reroll(made.roll.unit, kind, (made.key.target, made.key.nth) if nth else None)
            self._play_again(made, made.task._replace(rerolls=(*made.task.rerolls, reroll)))

    def _play_again(self, made: rolls.MadeRoll, changed: Task) -> None:
        self.journal.frame = made.before
        self._attempt(rolls.with_damage_following(made, changed, self.journal.dice))

    def _find_roll(self, name: str, kind: str | None, nth: int | None) -> rolls.MadeRoll:
        name = self.state[name].name
        need(kind in (None, *KINDS), f"{brief(kind)} is no kind of roll. {suggest(kind, KINDS)}")
        what = f"{kind} roll" if kind else "roll"
        for listed in (rolls.pending_rolls, rolls.resolved_rolls):
            found = listed(self.journal.frame, self.journal.dice)
            found = [made for made in found if made.roll.unit == name and kind in (None, made.roll.kind)]
            if found:
                need((nth or 0) <= len(found), f"{name} has made only {count(len(found), what)} on that tick.")
                return found[nth - 1] if nth else found[-1]
        raise OrderError(f"{name} made no {what} in the latest resolution. Undo to reach an earlier one.")

    def undo(self) -> None:
        """Take back one call: the latest order or answer if there is one, or else a whole step, run or edit."""
        self.journal.undo()

    def take_back(self) -> None:
        """Undo the smallest last thing, even if that is the last roll of a finished tick."""
        self.journal.undo(least=True)

    def redo(self) -> None:
        self.journal.redo()

    def to_scenario(
        self,
        *,
        sides: Iterable[str] | None = None,
        rested: bool = True,
        fled_return: bool = False,
        into: Scenario | None = None,
    ) -> Scenario:
        """The survivors and crowds, for the next fight. Those who withdrew are among them.

        `sides` are those that go on. Unless `rested`, they keep their wounds, and spent motes and Willpower.
        With `fled_return`, routed troops rejoin their units. `into` is a scenario for them to join, in place of this
        field: a warning tells of anything in it that had to change.
        """
        need(isinstance(into, Scenario | None), f"They march into a Scenario, not {brief(into)}. See mc.load.")
        state = with_withdrawn(self.journal.frame.entry)
        survivors = sheets.survivors(state, self._scenario, sheets.chosen_sides(state, sides), rested, fled_return)
        if into is None:
            return survivors
        joined, notes = next_battle.march_into(survivors, into)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return joined

    def _need_settled(self) -> None:
        if roll := self.pending:
            raise OrderError(f"The {roll.kind} roll of {roll.unit} is pending. Answer it, or undo, first.")

    def _do(self, verb: str, **details: Any) -> None:
        with self.journal.change():
            self._need_settled()
            self._attempt(Task(verb, details))

    def _attempt(self, task: Task) -> None:
        self.journal.frame = attempt(self.journal.frame, task, self.journal.dice)


def _checked(roll: Roll, successes: int | None, botch: bool, needed: bool = False) -> int | None:
    """Successes that were typed in, if this roll's dice can show them."""
    if botch:
        need(not successes, "A botch has no successes.")
        return 0
    if successes is None and not needed:
        return None
    return limits.whole(f"The successes on {count(roll.dice, 'die', 'dice')}", successes, 0, roll.most)
