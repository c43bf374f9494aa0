"""The offer of a defence with her own prices and no odds, where those are secret or the dice have outdated them."""

from contextlib import suppress
from functools import cached_property

from exalted_mc.analysis.odds.offers import Offer, Option, price
from exalted_mc.battle import legal
from exalted_mc.engine.orders import Defence
from exalted_mc.errors import OrderError
from exalted_mc.rules.common import buying, characters, charms, costs, declaring, dv


class BlindOffer(Offer):
    is_free = False
    stake = None
    by_spending = None

    def _price(self, defence: Defence) -> str:
        """One that she may not use is refused."""
        state, one = self.state, self.state[self.defender]
        plan = declaring.with_defence(state, self.plan, defence)
        named = charms.still_known(state, plan, one, defence.charms)
        bill = [costs.of_charm(owner, charm, defence) for owner, charm in named]
        bill += costs.in_terms(*buying.bought(dv.skills(state, one), defence))
        return price(state, plan, bill, self._own_costs(plan))

    @cached_property
    def options(self) -> list[Option]:
        found, chosen = [], self.declared.charms if self.declared else ()
        known = {charm.name: charm for _, charm in charms.known(self.state, self.state[self.defender])}
        for defence in legal.legal_defences(self.state, self.plan, self.defender, self.attacker):
            [charm] = defence.charms
            effect = f"perfect {known[charm].perfect}" if known[charm].perfect else ""
            with suppress(OrderError):  # it does not go with the rest of what she has declared
                found.append(Option(charm, effect, self._price(self.answer(charm)), charm in chosen))
        return found

    def _uses(self, defence: Defence) -> bool:
        """Which DV the attack will meet is not hers to know."""
        return True

    def _buying(self, amount: int) -> str:
        return self._price(self.answer(excellency=amount)) or "free"

    @cached_property
    def can_buy(self) -> bool:
        with suppress(OrderError):
            return bool(self._excellency and self._buying(1))
        return False

    @property
    def _left_to_spending(self) -> bool:
        hero = characters.leading(self.state, self.state[self.defender])
        return bool(not self.declared and self.options and hero and hero.person.spending)

    @property
    def spends(self) -> bool:
        return super().spends or self._left_to_spending

    @property
    def remark(self) -> str:
        return "If you choose nothing, her spending decides." if self._left_to_spending else super().remark
