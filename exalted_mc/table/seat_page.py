"""One player's page, or a spectator's: what is on it, and what its controls do."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from exalted_mc.analysis.odds.blind_offer import BlindOffer
from exalted_mc.analysis.odds.offers import Offer
from exalted_mc.analysis.odds.preview import preview
from exalted_mc.engine import orders as o
from exalted_mc.engine.state import need
from exalted_mc.english import count, listing
from exalted_mc.errors import ExaltedError, OrderError
from exalted_mc.panes import defending
from exalted_mc.panes.advising import Adviser
from exalted_mc.panes.base import Dialog, EscapeGuard
from exalted_mc.panes.order_editor import OrderEditor
from exalted_mc.panes.real_dice import RealDice
from exalted_mc.table import seating
from exalted_mc.table.board import Board
from exalted_mc.table.offered import is_offered
from exalted_mc.table.play import Play, Stunt, stunted
from exalted_mc.table.seat_orders import PLAYERS_KEYS, SeatBattle, SeatRows
from exalted_mc.views import cards, explain, offers, turn
from exalted_mc.views.html import macros

logger = logging.getLogger("exalted_mc")
# These verbs change nothing in the battle, or carry their own tick, so they are good in any state.
NEVER_STALE = frozenset(
    {"rule", "close rule", "close", "dismiss", "view", "mode", "clock", "look", "explain", "card", "fold", "guide"}
    | {"escape", "hold", "discard", "enter", "no advice"}
)


class SeatPage:
    def __init__(self, play: Play, player: str) -> None:
        self.player, self._play = player, play
        self._battle = battle = SeatBattle(self._answer)
        self._message, self._rule, self._guided = "", "", False
        self._dialog: Dialog | None = None
        self._stamp, self._escape_guard, self._message_tick = "", EscapeGuard(), 0
        self._editor, self.dice = OrderEditor(battle, "Ready"), RealDice(battle)
        self._catch_up()
        self.dice.skip_idle = False  # the real battle does
        self._adviser = Adviser(battle, self._editor, partial(play.questions.add, player))
        self._rows, self._board = SeatRows(battle, self._editor, self.dice, self._adviser), Board(battle)
        panel, shared = self._board.panel, self._rows.handlers | self.dice.handlers | {"enter": self.dice.take_held}
        self._overlay = panel("emc-overlay", press=self._press, form=self._fill, close=self._close_dialog)
        self._overlay.handlers |= {"escape": self._escape, "dismiss": lambda: None, "close rule": lambda: None}
        self._status = panel("emc-seat-status", ready=self._set_ready)
        self._orders = panel("emc-orders", **shared, defend=self._defend)
        self._orders.handlers |= {"stunt": self._ask, "hold": self._hold}
        self._rolls, self._cards = panel("emc-rolls", **shared), panel("emc-cards")
        self._guide = panel("emc-guide", guide=lambda: setattr(self, "_guided", not self._guided))
        self._offers: dict[str, Markup] = {}
        self._drawn_from: tuple[object, ...] = ()  # emptied whenever he does anything
        self._weighed: tuple[object, ...] = ()  # what the slower odds have been worked out for

    def _catch_up(self) -> None:
        self._sight = self._play.sight(self.player)
        self._battle.catch_up(self._sight, self._play.commanded(self.player))
        if self._stamp != self._sight.stamp:
            if self._dialog:
                self.refuse(
                    f"The battle moved on while “{self._dialog.title}” was open, so your changes in it were not taken."
                )
            self._stamp, self._dialog = self._sight.stamp, None
        if names := self._play.overruled.pop(self.player, None):
            self.refuse(f"The Storyteller changed the orders for {listing(names)}.")
        if names := self._editor.drop_refused(all_of_them=self._battle.rolling):
            late = f"The battle moved on before your refused orders for {listing(names)} were mended."
            self.refuse(f"{late} They were dropped. The story tells what is done instead.")

    @property
    def refused(self) -> list[str]:
        """Those of his combatants whose rows show orders that the battle does not have."""
        return [name for name in self._battle.own if self._editor.refused(name)]

    def _hand_in(self) -> None:
        self._play.hand_in(self.player, self._sight.plan, self._battle.plan)
        self._catch_up()

    def refuse(self, reason: str) -> None:
        self._message, self._message_tick, self._drawn_from = reason, self._battle.tick, ()

    def leave_battle(self) -> None:
        """Dice typed for one battle are no good in the next, and nor is what he was told."""
        lost = "The Storyteller has opened another battle, so your roll was dropped." if self.dice.holding else ""
        self.dice.restore(())
        self._catch_up()
        self.refuse(lost)

    def serve(self, panel: str, call: list[Any], stamp: str) -> None:
        """Do what a control asks, unless it was used on an earlier state of the battle."""
        self._message, self._drawn_from = "", ()
        try:
            with self._play.battle.journal.locked():
                self._catch_up()
                verb, *args = call
                stale = "The battle had moved on before that arrived, so it was not taken. Look again."
                need(stamp == self._stamp or str(verb) in NEVER_STALE, stale)
                used = self._board.panels.get(panel)
                if not (used and is_offered(used, call)):
                    raise OrderError("That is not one of your choices now.")
                need(verb not in ("drop", "turn") or args[0] in self._battle.own, "Drag one of your own tokens.")
                self._rule = args[0] if verb == "rule" else ""
                if verb != "rule":
                    used.handlers[verb](*args)
                    self._hand_in()
        except ExaltedError as error:
            self.refuse(str(error))
        except Exception:
            logger.exception("A seat's control failed")
            self.refuse("exalted_mc has a fault, and could not finish that. Tell the Storyteller.")

    def take_held(self) -> bool:
        """Answer with the dice that he has typed ahead, if they are asked for. Say whether they were."""
        battle = self._play.battle
        self.dice.hold_again(battle)
        if not battle.pending:
            return False
        with battle.journal.locked():
            before = battle.journal.frame
            self._catch_up()
            try:
                self.dice.take_held()
            except ExaltedError as error:
                self.refuse(str(error))
            return battle.journal.frame is not before

    def _answer(self, successes: int | None, botch: bool) -> None:
        self._play.answer(self.player, successes, botch)
        self._catch_up()

    def _set_ready(self, ready: bool) -> None:
        """The attacks on show become orders, since the real tactic knows more and might strike someone else."""
        if ready:
            self._editor.need_accepted()
            self.dice.need_readable()
            for name in self._rows.names:
                self._order_as_shown(name, o.is_attack)
        self._play.set_ready(self.player, ready)

    def _order_as_shown(self, name: str, matters: Callable[[o.Order], bool]) -> None:
        """Make the tactic's action on show an order, if any part of it matters. He stays as ready as he was."""
        battle, play, ready = self._battle, self._play, self._play.ready
        for act in preview(battle.state, battle.plan, name).acts:
            if act.action.speed and any(map(matters, o.parts(act.order))) and not battle.plan.action_of(name):
                battle.order(name, act.order)
        self._hand_in()
        play.ready = ready

    def _ask(self, name: str, against: str | None, fields: dict[str, str]) -> None:
        words = " ".join(fields["words"].split())
        self._play.ask(Stunt(self.player, name, against, "".join(filter(str.isprintable, words))))
        if not (against or self._editor.refused(name)):  # his words are about the action that he sees
            self._order_as_shown(name, lambda order: isinstance(order, o.Stunted))

    def _hold(self, tick: int, name: str, *rest: Any) -> None:
        """He has rolled for the action that he sees, so a friend's order must not turn the tactic to another."""
        self.dice.handlers["hold"](tick, name, *rest)
        if rest[-1].strip() and tick == self._battle.tick and name in self._rows.names and not self._battle.rolling:
            self._order_as_shown(name, lambda order: isinstance(order, o.Rolled))

    def _defend(self, name: str, against: str) -> None:
        self._dialog = defending.dialog(self._battle, name, against, o.Defence.model_fields.keys() - PLAYERS_KEYS)
        self._escape_guard = EscapeGuard()

    def _fill(self, *change: Any) -> None:
        if self._dialog:
            self._escape_guard.filled_in = True
            self._dialog.handlers["form"](*change)

    def _escape(self) -> None:
        self._escape_guard.warn_once()
        self._close_dialog()

    def _press(self, label: str) -> None:
        if self._dialog:
            self._dialog.buttons[label]()
            self._close_dialog()

    def _close_dialog(self) -> None:
        self._dialog = None

    def contents(self) -> dict[str, Any]:
        panels = {name: panel.parts for name, panel in self._board.panels.items()}
        return {"stamp": self._stamp, "figure": self._board.figure, "panels": panels}

    def draw(self, due: tuple[str, ...]) -> None:
        """`due` are the players whom this tick waits for."""
        self._catch_up()
        battle, state, drawn = self._battle, self._battle.state, macros("seat")
        self._adviser.offered, asked = self._play.gives_advice, self._adviser.question
        if asked and asked.dropped.is_set():  # by the table, while he was away
            self._adviser.drop()
        advice = self._adviser.offered, self._adviser.question, asked and (asked.advice, asked.finished)
        players = seating.players_now(self._play.seats, battle.journal.frame.entry)
        table = self._play.ready, self._play.stunts, self._play.missed, players
        source = (self._sight.battle, battle.own, due, table, advice, self.dice.held)
        if source == self._drawn_from:
            return
        self._drawn_from = source
        self._board.draw(self._sight, players, battle.own)
        if not battle.rolling:
            self.dice.forget_rows()
        self._rows.work_out(players)
        self._offers = self._draw_offers()
        self._draw_orders()
        his_roll = bool(battle.pending and battle.pending.unit in battle.own)
        waiting = self.dice.waiting(for_player=True, rolling=battle.rolling)
        self._rolls.show_keyed({key: part for key, part in waiting.items() if his_roll or key != "pending"})
        self._cards.show_keyed({name: cards.card(state, state[name], clock=True) for name in battle.own})
        able = [state[name] for name in battle.own if not state[name].gone and state[name].post != "commander"]
        guides = [turn.guide(one.name, turn.options(state, one)) for one in able if self._guided]
        self._guide.show(drawn.guides(guides, self._guided) if able else None)
        is_due, ready = self.player in due, self.player in self._play.ready
        urgent = his_roll or (is_due and not ready) or bool(battle.pending and self._offers)
        words = self._status_words(due)
        self._status.show(drawn.status(battle.scenario.name, self.player, battle.tick, words, urgent, is_due, ready))
        self._draw_overlay()

    def draw_slow_odds(self) -> None:
        if self._weighed != (self._stamp, self._battle.plan):
            self._weighed = self._stamp, self._battle.plan
            self._draw_orders()

    def _status_words(self, due: Sequence[str]) -> str:
        battle, ready = self._battle, self._play.ready
        if roll := battle.pending:
            if roll.unit in battle.own:
                return f"Roll {count(roll.dice, 'die', 'dice')} for {roll.unit}"
            return f"Waiting for the {roll.kind} roll of {roll.unit}"
        if battle.rolling:
            return "Dice are being rolled"
        if battle.over:
            return battle.result
        if self.player in due and self.player not in ready:
            acting = [name for name in battle.ready if name in battle.own]
            return f"Your turn: {listing(acting)}" if acting else "You are attacked"
        return f"Waiting for {listing([player for player in due if player not in ready] or ['the Storyteller'])}"

    def _draw_offers(self) -> dict[str, Markup]:
        state, parts = self._battle.state, dict[str, Markup]()
        for attacker, name in self._sight.attacks:
            if name not in self._battle.own:
                continue
            offer = Offer(state, self._sight.plan, name, attacker)
            is_seen = offer.plan.action_of(attacker) and name in preview(state, offer.plan, attacker).targets
            if not is_seen or (self._battle.rolling and offer.rolls_first):
                offer = BlindOffer(state, offer.plan, name, attacker)
            parts |= offers.parts([offer])
            parts[f"stunt {name}\n{attacker}"] = self._stunt(name, attacker, [offer.declared])
        return parts

    def _stunt(self, name: str, against: str | None, declared: Sequence[object]) -> Markup:
        asked = next((each for each in self._play.stunts if each[:3] == (self.player, name, against)), None)
        dice = max([each.stunt for each in declared if isinstance(each, o.Stunted)], default=0)
        return Markup(macros("seat").stunt(name, against, asked, dice))

    def _draw_orders(self) -> None:
        slow_odds = self._weighed == (self._stamp, self._battle.plan)
        parts, rows, battle = dict(self._offers), self._rows.parts(slow_odds), self._battle
        for name in self._rows.names:
            parts[f"row {name}"] = rows.pop(f"row {name}")
            given = [part for act in preview(battle.state, battle.plan, name).acts for part in o.parts(act.order)]
            if stunted(battle, name):
                parts[f"stunt {name}"] = self._stunt(name, None, given)
        missed = [each for each in self._play.missed if each.player == self.player]
        self._orders.show_keyed(parts | rows | {"missed": macros("seat").missed(missed) if missed else None})

    def _draw_overlay(self) -> None:
        common, dialog, message = macros("common"), self._dialog, self._message
        if message and self._message_tick != self._battle.tick:  # it waits to be read, but must not pass for news
            message = f"On tick {self._message_tick}: {message}"
        drawn = dialog and common.dialog(dialog.title, dialog.body(), message, dialog.buttons, "close", "escape")
        rule = explain.entry(self._rule) if self._rule else None
        self._overlay.show_keyed(
            {
                "banner": common.banner(message, "bad") if message and not dialog else None,
                "dialog": drawn,
                "rule": rule and common.dialog(*rule, "", (), "close rule"),
            }
        )
