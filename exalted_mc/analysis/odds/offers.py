"""What a hero can spend Essence on at this moment, each with its price and what it does to the odds."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import count as count_up
from typing import NamedTuple

from exalted_mc.analysis.odds import attacks
from exalted_mc.analysis.odds.exact import Distribution
from exalted_mc.analysis.odds.preview import SEPARATOR, chance_to_hit, preview
from exalted_mc.analysis.wording import percent
from exalted_mc.battle import legal
from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import ActionContext, Strike
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.state import Combatant, State
from exalted_mc.english import count, listing
from exalted_mc.errors import OrderError
from exalted_mc.model import Charm
from exalted_mc.rules.common import attack, buying, characters, charms, costs, declaring, dv, essence, sorcery
from exalted_mc.rules.common.tick import Turn
from exalted_mc.tactics.exact import Weights, chain, chance_of, weigh
from exalted_mc.tactics.levels import mean_levels

# Prices


def price(state: State, plan: o.Plan, bill: Sequence[Cost], earlier: Sequence[Cost] = ()) -> str:
    """Such as "4 motes and 1 Willpower". That includes a Combo which these make with the `earlier` costs."""
    willpower = 0
    for payer in costs.payers(state, plan, list(bill)):
        before = essence.after_paying(state, payer, [cost._replace(allowed=True) for cost in earlier])
        after = essence.after_paying(state, before, [cost._replace(allowed=True) for cost in bill])
        willpower += before.willpower - after.willpower
    return Cost("", "", sum(cost.motes for cost in bill), willpower).price


def costs_of_acts(state: State, plan: o.Plan, name: str) -> list[Cost]:
    """All that a combatant's orders, or its tactic, will cost on this tick."""
    return [cost for act in preview(state, plan, name).acts for cost in costs.of_action(*act)]


def _joined(*phrases: str) -> str:
    return SEPARATOR.join(filter(None, phrases))


# Excellencies


class Purchase(NamedTuple):
    """How much she can buy with an Excellency."""

    charm: str
    readings: list[str]  # the amount, the price and the odds of buying none, one, two and so on
    limit: str  # why she cannot buy one more


def _purchase(charm: Charm, outcome: Callable[[int], str]) -> Purchase:
    """`outcome` gives the price and odds of an amount, and refuses one that is past her cap or her means."""
    nouns = ("die", "dice") if charm.excellency == "first" else ("success", "successes")
    readings: list[str] = []
    try:
        for amount in count_up():
            readings.append(_joined(count(amount, *nouns), outcome(amount)))
    except OrderError as error:
        limit = str(error)
    return Purchase(charm.name, readings, limit)


def with_keys(order: o.Order, part: int | None, **keys: object) -> o.Order:
    """An order, with these keys changed on it or on one action of its flurry."""
    if part is None:
        return order.model_copy(update=keys)
    return o.Flurry(
        tuple(with_keys(each, None, **keys) if n == part else each for n, each in enumerate(o.parts(order)))
    )


def purchase(state: State, plan: o.Plan, name: str, order: o.Order, part: int | None = None) -> Purchase | None:
    """What an Excellency can add to an order that is not yet in the plan, or None if she has none for its roll."""
    if not any(charm.excellency for _, charm in charms.known(state, state[name])):
        return None
    if not isinstance(o.parts(order)[part or 0], o.Rolled):
        return None

    def tried(wanted: o.Order) -> tuple[Turn, list[Cost]]:
        context, action = declaring.foresee(state, plan, name, wanted)
        return Turn(context, wanted, action), costs.of_steps(context, wanted, action)[part or 0]

    def outcome(amount: int) -> str:
        wanted = with_keys(order, part, excellency=amount, allow=False)
        planned = declaring.with_order(state, plan, name, wanted)
        turn, bill = tried(wanted)
        return _joined(price(state, planned, bill, earlier) or "free", *_odds_of(turn, part or 0))

    try:
        _, bill = tried(with_keys(order, part, excellency=1, allow=True))
    except OrderError:
        return None
    charm = next((cost.charm for cost in bill if cost.charm and cost.charm.excellency), None)
    earlier = declaring.costs_of(state, plan, state[name].side)
    return _purchase(charm, outcome) if charm else None


def _odds_of(turn: Turn, part: int) -> Iterator[str]:
    """The odds of one step. A target who spends may meet a larger pool with a perfect defence."""
    steps = [step for _, step in turn.action.steps(turn.order)][: part + 1]
    if (step := steps[-1]).strike:
        ways: Weights[Strike] = Counter()
        for way, weight in attacks.as_met(turn.context, tuple(each.strike for each in steps if each.strike)).items():
            ways[way[-1]] += weight
        yield f"{percent(chance_to_hit(ways))} to hit"
        ways = chain(ways, lambda way: weigh(partial(attack.check_surprise, way)))
        if levels := sum(weight * mean_levels(way, turn.context.state.rulings) for way, weight in ways.items()):
            yield f"{float(levels / sum(ways.values())):.1f} levels"
    elif step.rolls:
        yield f"{percent(chance_of(step.rolls[0], step.rolls[0].difficulty))} to succeed"


# Spells


def spells(state: State, plan: o.Plan, name: str) -> dict[str, str]:
    """The price of each stored spell that a combatant can cast now, by its name."""
    one, found = state[name], {}
    for caster, spell in sorcery.known_spells(state, one):
        if caster is not one and state.in_ranks(caster):  # she casts on her own turn
            continue
        if order := legal.casting(state, plan, name, spell.name):
            found[spell.name] = price(state, plan, declaring.foresee(state, plan, name, order)[1].costs)
    return found


# Defences


class Stake(NamedTuple):
    """What one attacker may do to one defender on this tick."""

    hit: Fraction
    levels: Fraction  # on average, if she is hit
    falls: Fraction  # a unit never does

    def __str__(self) -> str:
        words = f"{percent(self.hit)} to be hit" + (f" for {float(self.levels):.1f} levels" if self.levels else "")
        return words + (f", {percent(self.falls)} to fall" if self.falls >= Fraction(1, 200) else "")


class Option(NamedTuple):
    """One Charm that would meet the attack."""

    charm: str
    effect: str  # such as "perfect parry", or the stake that is left
    price: str
    chosen: bool


@dataclass(frozen=True)
class Offer:
    """An attack that is coming, and the ways in which its target could meet it."""

    state: State
    plan: o.Plan
    defender: str
    attacker: str

    @property
    def declared(self) -> o.Defence | None:
        return self.plan.defence_of(self.defender, self.attacker)

    def answer(self, charm: str | None = None, excellency: int | None = None) -> o.Defence:
        """The defence with this Charm or these dice. With neither she spends nothing, but keeps her stunt."""
        defence = self.declared or o.Defence(name=self.defender)
        if excellency and not charm and self._excellency and self._excellency != self._excellencies[0]:
            charm = self._excellency.name
        if not charm and excellency is None:
            defence = defence.model_copy(update={"willpower": False, "channel": None})
        keys = {"against": self.attacker, "charms": (charm,) if charm else (), "excellency": excellency or 0}
        return defence.model_copy(update=keys)

    @property
    def spends(self) -> bool:
        """Whether, as things stand, she will pay for anything against this attack."""
        if declared := self.declared:
            return bool(declared.charms or declared.excellency or declared.willpower or declared.channel)
        return bool(self.by_spending)

    @property
    def remark(self) -> str:
        """What she has declared that no button or slider shows, or else why she has no slider."""
        if not (declared := self.declared):
            return self._why_no_excellency()
        extras = [
            declared.excellency and not self.can_buy and f"an Excellency of {declared.excellency}",
            declared.specialty and f"her specialty {declared.specialty}",
            declared.willpower and "1 Willpower for a success",
            declared.channel and f"1 Willpower to channel {declared.channel.title()}",
        ]
        named = f"With {listing([each for each in extras if each])}{self._odds_with(declared)}." if any(extras) else ""
        return f"{named} {self._why_no_excellency()}".strip()

    def _odds_with(self, defence: o.Defence) -> str:
        with suppress(OrderError):  # she can no longer pay for it
            return f": {self._trying(defence)[0]}" if self.stake else ""
        return ""

    def _why_no_excellency(self) -> str:
        try:
            if self._excellency and not self.can_buy:
                self._buying(1)
                return f"{self._excellency.name} would make her no safer."
        except OrderError as error:
            return str(error)
        return ""

    def _strikes(self, plan: o.Plan) -> list[tuple[ActionContext, Strike]]:
        """The attacker's orders are settled by now, so its tactic is not asked again for each defence."""
        orders = [act.order for act in preview(self.state, self.plan, self.attacker).acts if act.action.speed]
        strikes = [each for order in orders for each in preview(self.state, plan, self.attacker, order).strikes]
        return [(context, strike) for context, strike in strikes if strike.target == self.defender]

    @property
    def is_free(self) -> bool:
        """Whether the attack comes on top of the attacker's action."""
        return all(strike.free for _, strike in self._strikes(self.plan))

    @property
    def rolls_first(self) -> bool:
        """Whether surprise or her own dice are rolled before the attack, which outdates these odds."""
        return any(strike.stunt or strike.surprise for _, strike in self._strikes(self.plan))

    def _trying(self, defence: o.Defence) -> tuple[Stake, str]:
        """What would be at stake behind this defence, and its price. One that she may not use is refused."""
        state, plan = self.state, declaring.with_defence(self.state, self.plan, defence)
        coming = self._strikes(plan)
        strikes = tuple(strike for _, strike in coming)
        hit, weights = attacks.harm(state, strikes, attacks.as_met(coming[0][0], strikes) if coming else None)
        levels, one = Distribution(weights), state[self.defender]
        mortal = strikes and not one.is_unit and strikes[0].track == "health"
        stake = Stake(hit, levels.mean / (hit or 1), levels.at_least(one.health) if mortal else Fraction())
        bill = [*costs.of_declaring(state, plan, one, defence), *(cost for each in strikes for cost in each.costs)]
        return stake, price(state, plan, bill, self._own_costs(plan))

    def _own_costs(self, plan: o.Plan) -> list[Cost]:
        """Those of her own action on this tick, and of her defences against others."""
        others = tuple(each for each in plan.defences if each.name == self.defender and each.against != self.attacker)
        defences = declaring.costs_of(self.state, o.Plan(defences=others), self.state[self.defender].side)
        return [*costs_of_acts(self.state, plan, self.defender), *defences]

    @cached_property
    def stake(self) -> Stake | None:
        """If she spends nothing on it, and can tell."""
        return self._trying(self.answer())[0]

    @cached_property
    def by_spending(self) -> str | None:
        """The Charm that her spending will use, unless she says otherwise."""
        for context, strike in self._strikes(self.plan) if not self.declared else ():
            for (met,) in attacks.as_met(context, (strike,)):
                if met.perfect and met.costs and not strike.perfect:
                    return met.costs[0].what
        return None

    @cached_property
    def options(self) -> list[Option]:
        """The Charms that she may use now, can pay for, and would be the safer for."""
        found, declared = [], self.declared
        known = {charm.name: charm for _, charm in charms.known(self.state, self.state[self.defender])}
        for defence in legal.legal_defences(self.state, self.plan, self.defender, self.attacker):
            charm = known[defence.charms[0]]
            with suppress(OrderError):  # it does not go with the rest of what she has declared
                stake, cost = self._trying(self.answer(charm.name))
                effect = f"perfect {charm.perfect}" if charm.perfect and not stake.hit else str(stake)
                chosen = charm.name in declared.charms if declared else charm.name == self.by_spending
                if stake != self.stake:
                    found.append(Option(charm.name, effect, cost, chosen))
        return found

    @cached_property
    def _excellencies(self) -> list[Charm]:
        """One for each of her DVs, the usual one first. Only a player is asked, or every attack would wait."""
        skill = dv.skills(self.state, self.state[self.defender])
        skills = [skill, *(skill._replace(abilities=(each,)) for each in skill.abilities)]
        found = dict.fromkeys(filter(None, map(buying.excellency_for, skills)))
        return list(found) if skill.hero and skill.hero.person.player else []

    @cached_property
    def _excellency(self) -> Charm | None:
        """The one that she has named, or else the one for the DV that this attack meets."""
        named = [each for each in self._excellencies if self.declared and each.name in self.declared.charms]
        for charm in self._excellencies if not named and len(self._excellencies) > 1 else ():
            with suppress(OrderError):
                if self._uses(self.answer(charm.name, 1)):
                    return charm
        return next(iter(named or self._excellencies), None)

    def _with_dice(self, amount: int) -> o.Defence:
        return self.answer(excellency=amount).model_copy(update={"allow": False})

    def _uses(self, defence: o.Defence) -> bool:
        """She meets an attack with her best DV, so what she buys for a lower one is neither used nor paid for."""
        coming = self._strikes(declaring.with_defence(self.state, self.plan, defence))
        return any(cost.charm and cost.charm.excellency for _, strike in coming for cost in strike.costs)

    def _buying(self, amount: int) -> str:
        stake, cost = self._trying(self._with_dice(amount))
        unused = "not used, as her other DV is better" if amount and not self._uses(self._with_dice(amount)) else ""
        return _joined(unused, cost or "free", str(stake))

    @cached_property
    def can_buy(self) -> bool:
        """Whether she can afford enough of an Excellency to make her safer."""
        with suppress(OrderError):
            for amount in count_up(1) if self._excellency else ():
                if self._uses(self._with_dice(amount)):
                    return self._trying(self._with_dice(amount))[0] != self.stake
        return False

    @cached_property
    def purchase(self) -> Purchase | None:
        return _purchase(self._excellency, self._buying) if self._excellency and self.can_buy else None


def _may_defend(state: State, one: Combatant) -> bool:
    hero = characters.leading(state, one)
    buys = bool(hero and hero.person.player)
    known = (charm for _, charm in charms.known(state, one) if charm.type == "reflexive")
    return any(charms.protects(charm) or (buys and charm.excellency) for charm in known)


def defence_offers(state: State, plan: o.Plan) -> list[Offer]:
    """An offer for each attacker who strikes, on this tick, at someone with a defence that she can afford."""
    able = {one.name for one in state if not one.gone and _may_defend(state, one)}
    acting = [one.name for one in state if able and not one.gone and state.outermost(one).status != "waiting"]
    found = [
        Offer(state, plan, target, name)
        for name in acting
        for target in preview(state, plan, name).targets
        if target in able
    ]
    return [offer for offer in found if offer.options or offer.can_buy]
