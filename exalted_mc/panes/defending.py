"""Meeting an attack: the offers that are open, and the dialog that has every key of a defence."""

from collections.abc import Collection

from markupsafe import Markup

from exalted_mc.analysis.odds.blind_offer import BlindOffer
from exalted_mc.analysis.odds.offers import Offer, defence_offers
from exalted_mc.battle import Battle, choices, legal
from exalted_mc.engine.orders import Defence
from exalted_mc.panes.base import Dialog
from exalted_mc.panes.form import Form
from exalted_mc.rules.common import buying, dv
from exalted_mc.views.html import macros

_FIRST = ("against", "stunt", "reward", "dv", "soak", "perfect")


def open_offers(battle: Battle) -> list[Offer]:
    """The defences that can still be chosen. While a roll is pending, they are those against that attack."""
    roll = battle.pending
    if battle.over or (roll and roll.kind != "attack"):
        return []
    found = defence_offers(battle.state, battle.plan)
    if not roll:
        return found
    return [
        BlindOffer(offer.state, offer.plan, offer.defender, offer.attacker) if offer.rolls_first else offer
        for offer in found
        if (offer.attacker, offer.defender) == (roll.unit, roll.target)
    ]


def usual_defence(battle: Battle, name: str, against: str | None) -> Defence:
    """What she would do anyway, so that adding a stunt does not drop the Charm that her spending would use."""
    if not against:
        return Defence(name=name)
    offer = Offer(battle.state, battle.plan, name, against)
    return offer.declared.replace(against=against) if offer.declared else offer.answer(offer.by_spending)


def dialog(battle: Battle, name: str, against: str | None = None, without: Collection[str] = ()) -> Dialog:
    state = battle.state
    known = next((each for each in battle.plan.defences if (each.name, each.against) == (name, against)), None)

    def apply_to(battle: Battle, defence: Defence) -> None:
        with battle.journal.change(whole=False):
            if known:  # it is replaced, even if it is now against someone else
                others = tuple(each for each in battle.plan.defences if each != known)
                battle.journal.frame = battle.journal.frame._replace(plan=battle.plan._replace(defences=others))
            battle.defend(**dict(defence))

    def what_matters() -> dict[str, bool]:
        matters = choices.essence_that_matters(state, one, form.data)
        return matters | {key: bool(names[key]) for key in ("charms", "specialty")} | {"excellency": can_buy}

    def body() -> Markup:
        form.unused = [key for key, matters in what_matters().items() if not matters]
        first = form.controls(*(key for key in _FIRST if key not in without))
        return Markup(macros("common").block("emc-form", (note, first, form.whole(skip=("name", *_FIRST, *without)))))

    one = state[name]
    skill = dv.skills(state, one)
    can_buy = buying.excellency_for(skill) is not None
    known_specialties = skill.hero.person.specialties if skill.hero else ()
    known_charms = skill.hero.person.charms if skill.hero else ()
    usable = [each.name for each in known_charms if each.excellency and each.ability in skill.abilities]
    names = legal.names_for(state, one) | {
        "charms": list(dict.fromkeys([*legal.charms_to_pick(state, one), *(usable if len(usable) > 1 else ())])),
        "specialty": [each.name for each in known_specialties if buying.specialty_for(skill, each.name)],
    }
    form = Form(
        Defence,
        (known or usual_defence(battle, name, against)).plain(),
        choices=names,
        check=lambda defence: apply_to(battle.copy(), defence),
    )
    if "stunt" in without and not any(matters for key, matters in what_matters().items() if key not in without):
        nothing = macros("common").note(f"{name} has nothing to spend on this defence. Describe a stunt to help it.")
        return Dialog(f"{name} defends", lambda: nothing)
    note = macros("common").note("For this tick only.")
    return Dialog(
        f"{name} defends",
        body,
        {"Defend": lambda: apply_to(battle, form.value())},
        {"form": form.change},
    )
