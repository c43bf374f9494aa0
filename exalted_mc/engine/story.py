"""Every sentence of the log. The rules say what happened, and these functions put it into words."""

from collections.abc import Sequence

from exalted_mc.engine import orders as o
from exalted_mc.engine.actions import Strike
from exalted_mc.engine.costs import Cost
from exalted_mc.engine.events import Kind, Line
from exalted_mc.engine.state import Combatant
from exalted_mc.english import count, listing, successes, whole_yards
from exalted_mc.model import Crowd, Goal

# The clock


def joins_on(name: str, tick: int) -> Line:
    return Line("join", name, f"{name} joins battle, and acts on tick {tick}.")


def joins(name: str, scored: int, botch: bool, reaction_count: int, tick: int) -> Line:
    how = "a botch" if botch else f"{successes(scored)} against a reaction count of {reaction_count}"
    return Line("join", name, f"{name} joins battle with {how}, and acts on tick {tick}.")


def watches_for_ambush(name: str, noticed: bool) -> Line:
    text = f"{name} notices the ambush, and warns the rest." if noticed else f"{name} notices nothing."
    return Line("join", name, text)


def lies_in_wait(name: str, scored: int) -> Line:
    return Line("join", name, f"{name} lies in wait, with {successes(scored)} on Stealth.")


def springs(name: str) -> Line:
    return Line("action", name, f"{name} lies in wait no longer.")


def void(one: Combatant, order: o.Order, reason: Exception) -> Line:
    text = f"The order to {one.name} is void. {reason}"
    return Line("void", one.name, text, others=(one.host, one.held_by, *o.names_in(order)))


def void_without_reason(name: str) -> Line:
    return Line("void", name, f"The order to {name} is not carried out.")


def lapsed(one: Combatant, order: o.Order, reason: Exception) -> Line:
    return void(one, order, reason)._replace(text=f"The order to {one.name} no longer stands. {reason}")


# Actions


def guards(name: str, moving: bool) -> Line:
    return Line("guard", name, f"{name} is on the move, and on guard." if moving else f"{name} stands on guard.")


def aims(name: str, target: str, again: bool) -> Line:
    return Line("aim", name, f"{name} {'holds the aim on' if again else 'aims at'} {target}.", target)


def is_inactive(name: str) -> Line:
    return Line("action", name, f"{name} is inactive, and has no DV.")


def acts(name: str, label: str) -> Line:
    return Line("action", name, f"{name} takes an action: {label}.")


def attempts(name: str, label: str, scored: int, succeeded: bool) -> Line:
    return Line("action", name, f"{name} {'succeeds' if succeeded else 'fails'}, with {successes(scored)}: {label}.")


def draws(name: str, weapon: str | None) -> Line:
    return Line("action", name, f"{name} draws {weapon or 'weapons'}.")


def rises(name: str) -> Line:
    return Line("action", name, f"{name} gets up.")


def jumps(name: str) -> Line:
    return Line("action", name, f"{name} jumps.")


def blockades(name: str, targets: tuple[str, ...]) -> Line:
    return Line("action", name, f"{name} blocks the way of {listing(targets)}.", others=targets)


def defends(name: str, ward: str) -> Line:
    return Line("action", name, f"{name} defends {ward}.", ward)


def coordinates(name: str, order: o.Coordinate, scored: int, lowered: int, tick: int) -> Line:
    outcome = f"−{lowered} DV on tick {tick}" if lowered else f"{successes(scored)}, too few"
    text = f"{name} coordinates {len(order.group)} on {order.target}: {outcome}."
    return Line("coordinate", name, text, order.target, order.group)


def pays(cost: Cost) -> Line:
    name = cost.payer
    if cost.charm:
        text = f"{name} uses {cost.what}, for {cost.price}." if cost.price else f"{name} uses {cost.what}."
    elif cost.virtue:
        text = f"{name} channels {cost.what}, for {cost.price}."
    else:
        text = f"{name} spends {cost.price} on {'a success' if cost.what == 'Willpower' else cost.what}."
    return Line("charm" if cost.charm else "motes", name, text)


def cannot_pay(costs: Sequence[Cost], attacker: str) -> Line:
    name, wanted = costs[0].payer, listing([cost.what for cost in costs])
    return Line("motes", name, f"{name} cannot pay for {wanted} against {attacker}.", attacker)


def regains(name: str, what: str) -> Line:
    return Line("motes", name, f"{name} regains {what} from the stunt.")


def anima_flares(name: str, level: str | None, motes: int) -> Line:
    return Line("anima", name, f"The anima of {name} rises: {level}, at {count(motes, 'peripheral mote')}.")


def casts(name: str, spell: str, target: str | None, levels: int | None) -> Line:
    text = f"{name} casts {spell}"
    if target:
        text += f" at {target}"
    if levels is not None:
        text += f", dealing {count(levels, 'level')}"
    return Line("sorcery", name, f"{text}.", target)


def joins_unit(name: str, unit: str, post: str) -> Line:
    return Line("action", name, f"{name} joins {unit} as {post}.", unit)


def leaves_unit(name: str, unit: str | None) -> Line:
    return Line("action", name, f"{name} leaves {unit}.", unit)


def signals(name: str, order: o.Signal) -> Line:
    text = f"{name} signals {listing(order.units)}: {order.tactic.replace('_', ' ')}"
    if order.target:
        text += f", at {order.target}"
    return Line("signal", name, f"{text}.", others=(*order.units, order.target))


def _tries(kind: Kind, name: str, succeeded: bool, verb: str, rest: str = "") -> Line:
    return Line(kind, name, f"{name} {verb}s{rest}." if succeeded else f"{name} fails to {verb}{rest}.")


def changes_formation(name: str, formation: str, succeeded: bool) -> Line:
    return _tries("formation", name, succeeded, "change", f" to {formation.title()} formation")


def disengages(name: str, succeeded: bool) -> Line:
    return _tries("disengage", name, succeeded, "disengage")


# Moving


def moves(one: Combatant, order: o.Move, yards: int, barrier: str | None) -> Line:
    if one.position and order.to == one.position:
        return Line("move", one.name, f"{one.name} stays put.")
    verb = "moves"
    if isinstance(order, o.Dash):
        verb = "charges" if one.is_unit or isinstance(order, o.Charge) else "dashes"
    if isinstance(order.to, str):
        verb += f" toward {order.to}"
    elif order.to:
        verb += f" to ({order.to[0]:.0f}, {order.to[1]:.0f})"
    short = f", but has no way past {barrier}" if barrier else ""
    return Line("move", one.name, f"{one.name} {verb}, at {yards:,} yards a tick{short}.", others=o.names_in(order))


def closes(name: str, target: str, yards: float) -> Line:
    return Line("move", name, f"{name} moves {whole_yards(yards)} to reach {target}.", target)


def loses_footing(name: str) -> Line:
    return Line("move", name, f"{name} cannot get across the treacherous ground.")


def meets_blockade(name: str, blocker: str, push: int, hold: int, passed: bool) -> Line:
    outcome = "gets past" if passed else "is held back by"
    return Line("move", name, f"{name} {outcome} {blocker} ({push} against {hold}).", blocker)


def wheels(name: str, facing: float) -> Line:
    return Line("move", name, f"{name} wheels to face {facing:.0f}°.")


def turns(name: str, facing: float, succeeded: bool) -> Line:
    return _tries("move", name, succeeded, "turn", f" to face {facing:.0f}°")


# Attacks


def _struck(strike: Strike) -> str:
    if strike.item:
        return f"the {strike.item} of {strike.target}"
    return strike.target if strike.track in ("health", "terrain") else f"the {strike.track} of {strike.target}"


def attacks(name: str, strike: Strike, over: int) -> Line:
    verb = "shoots at" if strike.weapon.range else "attacks"
    if strike.free:
        verb = "makes a free attack on"
    if strike.perfect:
        outcome = f"it meets a perfect {strike.perfect}"
    else:
        outcome = f"{'a hit' if over else 'a miss'} against DV {strike.roll.difficulty}"
        if strike.unexpected:
            outcome += " (unexpected)"
        if over:
            outcome += f", {successes(over)} over"
    return Line("attack", name, f"{name} {verb} {_struck(strike)}: {outcome}.", strike.target, (strike.guardian,))


def deals(name: str, strike: Strike, levels: int) -> Line:
    return Line("damage", name, f"{name} deals {count(levels, 'level')} to {_struck(strike)}.", strike.target)


def stopped_by_hardness(name: str, strike: Strike, raw: int) -> Line:
    text = f"Raw damage {raw} does not beat hardness {strike.hardness}: {strike.target} is unharmed."
    return Line("damage", name, text, strike.target)


def ends_flurry(name: str, target: str) -> Line:
    return Line("action", name, f"{name} breaks off the flurry: {target} is down.", others=(target,))


def envelops(name: str, target: str) -> Line:
    return Line("action", name, f"{name} envelops {target}.", target)


def tires(name: str, endurance: int) -> Line:
    how = f"tires: Endurance {endurance}" if endurance else "is exhausted: −2 dice on actions"
    return Line("fatigue", name, f"{name} {how}.")


def does_not_tire(name: str) -> Line:
    return Line("fatigue", name, f"{name} does not tire.")


# Losses


def falls(name: str) -> Line:
    return Line("fallen", name, f"{name} falls.")


def loses_leaders(name: str, leaders: int) -> Line:
    return Line("fallen", name, f"{name} loses {count(leaders, 'leader')}.")


def takes_command(name: str, unit: str) -> Line:
    return Line("action", unit, f"{name} takes command of {unit}.", others=(name,))


def sinks(name: str) -> Line:
    return Line("destroyed", name, f"{name} sinks, with all aboard.")


def loses_dot(name: str, magnitude: int, troops: int, fled: bool) -> Line:
    fate = count(troops, "flees", "flee") if fled else count(troops, "falls", "fall")
    if magnitude:
        return Line("loss", name, f"{name} drops to Magnitude {magnitude}: {fate}.")
    return Line("destroyed", name, f"{name} is no more: {fate}.")


def holds_firm(name: str, cause: str, fallen: str | None) -> Line:
    return Line("morale", name, f"{name} holds firm after {cause}.", others=(fallen,))


def routs(name: str, cause: str, fallen: str | None, short: int) -> Line:
    return Line("rout", name, f"{name} routs after {cause}: Morale falls {successes(short)} short.", others=(fallen,))


def ignores(name: str, cause: str) -> Line:
    return Line("morale", name, f"{name} has perfect Morale, and ignores {cause}.")


# Rallies, splits and merges


def cannot_rally(name: str, reason: str, crowd: Crowd | None) -> Line:
    return Line("rally fails", name, f"{name} cannot rally: {reason}.", others=(crowd.name,) if crowd else ())


def fails_to_rally(name: str) -> Line:
    return Line("rally fails", name, f"{name} fails to rally.")


def rallies_nobody(name: str, scored: int) -> Line:
    return Line("rally fails", name, f"{name} rallies nobody with {successes(scored)}.")


def buys_dots(name: str, crowd: str, scored: int, costs: Sequence[int], drawn: int, unit: Combatant) -> Line:
    text = (
        f"{name} rallies {crowd} with {successes(scored)}, paying {', '.join(map(str, costs))} and losing"
        f" {scored - sum(costs)}: {count(drawn, 'joins', 'join')} the ranks, and {unit.name} is"
        f" Magnitude {unit.magnitude}."
    )
    return Line("rally", unit.name, text, others=(name, crowd))


def rallies_troops(name: str, drawn: int, magnitude: int) -> Line:
    return Line("rally", name, f"{name} rallies: {count(drawn, 'joins', 'join')} the ranks, for Magnitude {magnitude}.")


def rallies_endurance(name: str, endurance: int) -> Line:
    return Line("rally", name, f"{name} rallies: Endurance {endurance}.")


def rallies_relay(name: str) -> Line:
    return Line("rally", name, f"{name} rallies: a new relay steps up.")


def _too_few(unit: Combatant) -> str:
    return f" Warning: {unit.troops:,} troops are too few for that Magnitude, which counts all the same."


def splits(first: Combatant, second: Combatant, too_few: bool) -> Line:
    text = f"{first.name} splits: it and {second.name} are Magnitude {second.magnitude}"
    text += f", with {first.troops:,} and {second.troops:,} troops."
    return Line("split", first.name, text + _too_few(second) if too_few else text, second.name)


def merges(unit: Combatant, absorbed: str, too_few: bool) -> Line:
    text = f"{absorbed} merges into {unit.name}, now Magnitude {unit.magnitude}, with {unit.troops:,} troops."
    return Line("merge", unit.name, text + _too_few(unit) if too_few else text, absorbed)


def is_stored(name: str, host: str) -> Line:
    return Line("merge", host, f"{name} is stored inside the larger {host}.", name)


def outgrows(name: str, host: str | None) -> Line:
    return Line("action", name, f"{name} is now larger than {host}, and steps out.", host)


# The Storyteller


def edited(name: str, changes: Sequence[str], named: tuple[str | None, ...]) -> Line:
    return Line("edit", name, f"The Storyteller edits {name}: {', '.join(changes)}.", others=named)


def harmed(name: str, levels: int, hull: bool) -> Line:
    whom = f"the hull of {name}" if hull else name
    return Line("edit", name, f"The Storyteller deals {count(levels, 'level')} to {whom}.")


def crowd_gathers(name: str, troops: int) -> Line:
    return Line("edit", name, f"A crowd gathers: {name}, {troops:,} strong.")


def added(name: str, side: str) -> Line:
    return Line("edit", name, f"The Storyteller adds {name} to the side of {side}.")


def withdraws(name: str) -> Line:
    return Line("edit", name, f"{name} withdraws from the battle.")


def returns(name: str) -> Line:
    return Line("edit", name, f"{name} returns to the battle.")


def concedes(side: str) -> Line:
    return Line("edit", side, f"{side} concedes.")


def reach_set(name: str, other: str, within: bool) -> Line:
    return Line("edit", name, f"{name} and {other} are {'within' if within else 'out of'} reach of each other.", other)


def rolls_again(name: str, kind: str | None) -> Line:
    return Line("edit", name, f"The Storyteller has {name} roll {kind or 'everything'} again.")


# Conditions and goals


def condition_added(name: str) -> Line:
    return Line("edit", name, f"The Storyteller adds {name} to the conditions.")


def condition_switched(name: str, active: bool) -> Line:
    return Line("edit", name, f"The Storyteller turns {name} {'on' if active else 'off'}.")


def condition_changed(name: str) -> Line:
    return Line("edit", name, f"The Storyteller changes {name}.")


def condition_ended(name: str) -> Line:
    return Line("edit", name, f"The Storyteller ends {name}.")


def put_in(name: str, condition: str, inside: bool) -> Line:
    return Line("edit", name, f"{name} is now {'in' if inside else 'out of'} {condition}.", others=(condition,))


def forced_out(name: str, condition: str) -> Line:
    return Line("move", name, f"{name} is forced out of {condition}.")


def is_broken(name: str) -> Line:
    return Line("destroyed", name, f"{name} is broken, and blocks no more.")


def escapes(name: str, way_out: str) -> Line:
    return Line("goal", name, f"{name} escapes by {way_out}.")


def breaks(side: str, share: float) -> Line:
    return Line("goal", side, f"{side} is down to {share:.0%} of its strength or less. It breaks, and quits the field.")


def meets_goal(goal: Goal) -> Line:
    return Line("goal", goal.side, f"{goal.side} meets its goal, to {aim_of(goal)}.", others=(*goal.defeat, *goal.who))


def to_hold(goal: Goal) -> str:
    return f"hold until tick {goal.hold_until}"


def to_defeat(goal: Goal) -> str:
    return f"defeat {listing(goal.defeat)}"


def to_reach(goal: Goal) -> str:
    return f"get {' or '.join(goal.who)} to {goal.reach}" if goal.who else f"reach {goal.reach}"


def to_escape(goal: Goal) -> str:
    words = f"get {listing(goal.who)} away" if goal.who else "escape"
    return words if goal.escape is True else f"{words} by {goal.escape}"


def aim_of(goal: Goal) -> str:
    """A goal in words, such as "defeat Orun and escape by Woods"."""
    keys = {to_hold: goal.hold_until is not None, to_defeat: goal.defeat, to_reach: goal.reach, to_escape: goal.escape}
    words = listing([say(goal) for say, given in keys.items() if given])
    return words if goal.by_tick is None else f"{words}, by tick {goal.by_tick}"
