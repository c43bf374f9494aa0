"""The top of the battle screen: the tick, who is winning, and the buttons."""

from markupsafe import Markup

from exalted_mc.battle import Battle
from exalted_mc.panes.base import Scene
from exalted_mc.views import theme
from exalted_mc.views.html import macros

BEAT = 900  # milliseconds between actions under Play
DICE = {"program": "The program rolls", "real": "Real dice", "all": "Real dice, chores too"}
REAL_KINDS = frozenset({"attack", "defence", "damage", "rally"})  # the rest are chores


def set_dice(battle: Battle, choice: str) -> None:
    if choice in DICE:
        battle.set_dice(manual=choice != "program", manual_kinds=REAL_KINDS if choice == "real" else None)
    elif choice.startswith("for "):
        battle.set_dice(manual={choice.removeprefix("for ")}, manual_kinds=REAL_KINDS)


def _dice_menu(battle: Battle) -> Markup:
    dice, sides = battle.journal.dice, battle.state.sides
    options = DICE | {f"for {side}": f"Real dice for {side}" for side in sides}
    known: dict[object, str] = {(True, REAL_KINDS): "real", (True, None): "all"}
    known |= {(frozenset({side}), REAL_KINDS): f"for {side}" for side in sides}
    chosen = known.get((dice.manual, dice.manual_kinds), "other") if dice.manual else "program"
    if chosen == "other":
        options["other"] = "Some real dice"
    return Markup(macros("stepper").select("Dice", "dice", options, chosen))


def buttons(battle: Battle, playing: bool, can_save: bool) -> Markup:
    journal = battle.journal
    can = {"undo": journal.can_undo, "redo": bool(journal.undone), "step": not battle.pending, "save": can_save}
    can["play"] = not (battle.over or battle.pending)
    return Markup(macros("stepper").buttons(can, playing, _dice_menu(battle)))


def status(battle: Battle, playing: bool) -> Markup:
    ready = battle.ready
    if roll := battle.pending:
        words = f"waiting for the {roll.kind} roll of {roll.unit}"
    elif battle.over:
        words = battle.result.partition(":")[0]  # the orders' place has room for the reason
    elif len(ready) < 2:
        words = f"{ready[0] if ready else 'nobody'} acts"
    else:
        words = f"{' and '.join(ready)} act" if len(ready) == 2 else f"{len(ready)} combatants act"
    return Markup(macros("stepper").status(battle.tick, words, playing and BEAT))


def chances(scene: Scene) -> Markup | None:
    """The last figure stays, dimmed, until the next is ready."""
    state = scene.battle.state
    known = next((page.chances for page in scene.past[:-40:-1] if page.chances), {})
    shares = [(side, theme.colour(state, side), share) for side, share in known.items()]
    nobody = max(0, 1 - sum(known.values()))
    return macros("stepper").chances(shares, nobody, not scene.past[-1].chances) if len(state.sides) > 1 else None
