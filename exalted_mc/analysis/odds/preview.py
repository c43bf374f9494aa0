"""The exact odds of what a combatant is about to do, in words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial

from exalted_mc import tactics
from exalted_mc.analysis.odds import attacks, regrouping
from exalted_mc.analysis.odds.alone import outcomes, passed
from exalted_mc.analysis.wording import percent
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import ActionContext, PlannedAction, Strike
from exalted_mc.engine.dice import Roll
from exalted_mc.engine.next_state import Phase
from exalted_mc.engine.state import State
from exalted_mc.engine.terms import of
from exalted_mc.english import count
from exalted_mc.errors import OrderError
from exalted_mc.rules.common import attack, damage, declaring, movement, sorcery, tick
from exalted_mc.rules.streamlined import attacks_on_solos
from exalted_mc.tactics.exact import Weights, chain, chance_of, weigh

SEPARATOR = " · "


@dataclass(frozen=True)
class Preview:
    """`headline` gives the rolls, and is quick. `rest` gives what may come of them. Either may be empty."""

    acts: tuple[tick.Turn, ...]  # its free orders, then its action

    @cached_property
    def headline(self) -> str:
        return SEPARATOR.join(phrase for act in self.acts for phrase in _headline(*act))

    @cached_property
    def rest(self) -> str:
        return SEPARATOR.join(phrase for act in self.acts for phrase in _rest(*act))

    @property
    def steps(self) -> list[PlannedAction]:
        return [step for act in self.acts for _, step in act.action.steps(act.order)]

    @property
    def rolls(self) -> list[Roll]:
        """Those that it is sure to make, in order."""
        return [roll for step in self.steps for roll in ([step.strike.roll] if step.strike else step.rolls)]

    @cached_property
    def strikes(self) -> list[tuple[ActionContext, Strike]]:
        """Its attacks, and then its free attacks."""
        own = [(act.context, strike) for act in self.acts for strike in act.action.strikes]
        return own + [(act.context, free) for act in self.acts for _, free in _free_attacks(act.context, act.action)]

    @property
    def targets(self) -> list[str]:
        """Those who can defend against it, as a gate cannot."""
        return list(dict.fromkeys(each.target for at, each in self.strikes if each.target in at.state.combatants))

    @cached_property
    def forestalled(self) -> str:
        """Why its action will come to nothing after its friends' splits and merges, if it will."""
        return "".join(regrouping.forestalled(*act) for act in self.acts if act.action.phase is Phase.REGROUPING)

    def __str__(self) -> str:
        return SEPARATOR.join(filter(None, (self.headline, self.rest)))


class _ByIdentity:
    """Lets a state, which cannot be hashed, be a cache's key."""

    def __init__(self, state: State) -> None:
        self.state = state

    def __hash__(self) -> int:
        return id(self.state)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.state is self.state


def preview(state: State, plan: o.Plan, name: str, order: o.Order | None = None) -> Preview:
    """Preview `order`, or else its orders in the plan and its tactic. An illegal `order` raises an OrderError."""
    return _preview(_ByIdentity(state), plan, name, order)


@lru_cache(maxsize=256)
def _preview(key: _ByIdentity, plan: o.Plan, name: str, order: o.Order | None) -> Preview:
    state, acts = key.state, []
    if order:
        context, action = declaring.foresee(state, plan, name, order)
        return Preview((tick.Turn(context, order, action),))
    for who, free in plan.free:
        if who == name:
            try:
                context, action = declaring.foresee(state, plan, name, free)
            except OrderError:  # an edit has made it void, so it will roll nothing
                continue
            acts.append(tick.Turn(context, free, action))
    view = declaring.after_free_orders(state, plan, state[name].side)
    try:
        turn, _ = tick.turn_of(tick.SideView(view, view), plan, name, tactics)
    except OrderError:  # a user's tactic has failed, as Step will say
        turn = None
    if turn:
        acts.append(turn)
    return Preview(tuple(acts))


def pool_in_words(roll: Roll) -> str:
    bonus = roll.bonus.total
    return count(roll.dice, "die", "dice") + (f" {'+' if bonus > 0 else '−'} {abs(bonus)}" if bonus else "")


def chance_to_hit(ways: Weights[Strike]) -> Fraction:
    met = chain(ways, lambda way: weigh(partial(attack.settle_dv, way)))
    hits = (weight * chance_of(one.roll, one.roll.difficulty + 1) for one, weight in met.items() if not one.perfect)
    return sum(hits, Fraction()) / sum(met.values())


def _defence_words(strike: Strike) -> str:
    if strike.perfect:
        return f"a perfect {strike.perfect}"
    dv = f"DV {max(0, strike.roll.difficulty)}"
    if not strike.stunt:
        return dv
    kind = "stunt" if strike.stunt.terms == of(Stunt=strike.stunt.dice) else "defence"
    return f"{dv} + {count(strike.stunt.dice, f'{kind} die', f'{kind} dice')}"


def _attack_words(strike: Strike, ways: Weights[Strike]) -> str:
    """`ways` are those in which the strike may be met."""
    against = _defence_words(min(ways, key=lambda way: way.helpless))
    if strike.surprise and not all(way.perfect for way in ways):
        against += ", or 0 if surprised"
    goal = "envelop" if strike.harmless and not strike.item else "hit"
    return f"{pool_in_words(strike.roll)} against {against}{SEPARATOR}{percent(chance_to_hit(ways))} to {goal}"


def _attacks_words(context: ActionContext, strikes: attacks.Strikes) -> Iterator[str]:
    met = attacks.as_met(context, strikes)
    for n, strike in enumerate(strikes):
        ways: Weights[Strike] = Counter()
        for way, weight in met.items():
            ways[way[n]] += weight
        yield f"attack {n + 1}: {_attack_words(strike, ways)}" if len(strikes) > 1 else _attack_words(strike, ways)


def _headline(context: ActionContext, order: o.Order, action: PlannedAction) -> Iterator[str]:
    yield from _attacks_words(context, action.strikes)
    for part, step in action.steps(order):
        if isinstance(part, o.Sorcery):  # each target takes the same dice
            yield from (f"{pool_in_words(roll)} of damage{' each' * (len(step.rolls) > 1)}" for roll in step.rolls[:1])
            if not sorcery.harms(context, part):
                yield "no damage: the Storyteller applies its effect"
            continue
        for roll in step.rolls:
            who = f"{roll.unit}: " if len(step.rolls) > 1 else ""
            goal = _GOALS.get(type(part), "succeed")
            yield f"{who}{pool_in_words(roll)} at difficulty {roll.difficulty}"
            yield f"{percent(chance_of(roll, roll.difficulty))} to {goal}"


_GOALS: dict[type[o.Order], str] = {
    o.Rally: "rally",
    o.ChangeFormation: "change formation",
    o.Disengage: "disengage",
    o.Coordinate: "coordinate",
    o.Turn: "turn",
    o.Split: "keep order",
    o.Merge: "keep order",
    **dict.fromkeys((o.Move, o.Dash, o.Charge), "get across"),
}


def _rest(context: ActionContext, order: o.Order, action: PlannedAction) -> Iterator[str]:
    state = context.state
    met = attacks.as_met(context, action.strikes)
    strikes = [strike for way in met for strike in way if not (strike.harmless or strike.perfect)]
    targets = dict.fromkeys((strike.target, strike.track) for strike in strikes)
    for target in targets:
        aimed = tuple(strike for strike in strikes if (strike.target, strike.track) == target)
        yield from _harm(state, aimed[0], attacks.strike_odds(state, context.plan, aimed, met), named=len(targets) > 1)
    for part, step in action.steps(order):
        if isinstance(part, o.Rally):
            yield from _rally(context, step)
        elif isinstance(part, o.Split | o.Merge):
            yield from regrouping.describe(context, part, step)
        elif isinstance(part, o.Coordinate):
            window = outcomes(context, step, lambda after: after[context.actor.name].window)
            yield f"{percent(window[max(window)])} for −{max(window)} DV, and −{float(window.mean):.1f} on average"
        elif isinstance(part, o.Sorcery):
            yield from _spell(context, part)
        elif isinstance(part, o.Move) and (barrier := movement.barrier(state, context.actor, part)):
            yield f"no way past {barrier}"
    for solo, free in _free_attacks(context, action):
        yield f"free attack on {solo}: {next(_attacks_words(context, (free,)))}"


def _free_attacks(context: ActionContext, action: PlannedAction) -> Iterator[tuple[str, Strike]]:
    if context.state.ruleset.name == "streamlined" and action.speed:
        for by, solo, free in attacks_on_solos(context.state, context.plan, [(context, action)]):
            if free and by.actor.name == context.actor.name:
                yield solo, free


def _harm(state: State, strike: Strike, found: attacks.AttackOdds, named: bool) -> Iterator[str]:
    target, levels = state.target(strike.target), found.levels
    average = f"{float(levels.mean):.1f} levels on average"
    yield f"{average} to {target.name}" if named else average
    needed, blow = attacks.telling_blow(target, strike.track)
    yield f"{percent(levels.at_least(needed))} to {blow}"
    if target.magnitude > 1 and strike.track == "health" and found.magnitude[0] >= Fraction(1, 200):
        yield f"{percent(found.magnitude[0])} to destroy them"


def _rally(context: ActionContext, action: PlannedAction) -> Iterator[str]:
    actor = context.actor
    if not action.rolls:
        yield from (event.text.removesuffix(".") for event in passed(context, action).events)
        return
    ends = outcomes(context, action, lambda after: after.state.outermost(after[actor.name]).magnitude)
    gains = [magnitude for magnitude in ends if magnitude > actor.magnitude]
    likely = [magnitude for magnitude in gains if ends.at_least(magnitude) >= Fraction(1, 200)] or gains[:1]
    for magnitude in likely[-3:]:
        yield f"{percent(ends.at_least(magnitude))} to reach Magnitude {magnitude}"


def _spell(context: ActionContext, order: o.Sorcery) -> Iterator[str]:
    """Each target is weighed alone, since their dice do not depend on one another."""
    targets = [context.state.target(name) for name in dict.fromkeys(o.names_in(order))]
    for target in targets:
        alone = context.prepare(order.model_copy(update={"target": target.name, "targets": ()}))
        levels = outcomes(context, alone, lambda after: sum(hit.levels for hit in after.hits))
        needed, blow = attacks.telling_blow(target, damage.track_of(target))
        if levels.mean:
            who = f"{target.name}: " if len(targets) > 1 else ""
            yield f"{who}{percent(levels.at_least(needed))} to {blow}"
