"""The battle screen: its parts, laid out together, and what its buttons do."""

from collections.abc import Callable
from functools import partial
from threading import Event
from typing import Any

from exalted_mc.battle import Battle
from exalted_mc.errors import ExaltedError
from exalted_mc.files import saves
from exalted_mc.files.notes import WithNotes
from exalted_mc.model import Scenario
from exalted_mc.panes import defending
from exalted_mc.panes.advising import Adviser, Question
from exalted_mc.panes.base import Scene
from exalted_mc.panes.order_editor import OrderEditor
from exalted_mc.panes.order_rows import OrderRows
from exalted_mc.panes.real_dice import RealDice
from exalted_mc.panes.watching import StoryPane
from exalted_mc.views import handouts
from exalted_mc.views.html import macros
from exalted_mc.widgets.stepper import dialogs, forecasts, playing, toolbar
from exalted_mc.widgets.stepper.centre import Centre
from exalted_mc.widgets.stepper.conditions import ConditionsPane
from exalted_mc.widgets.stepper.panes import SidesPane
from exalted_mc.widgets.stepper.survivors import KeepSurvivors
from exalted_mc.widgets.stepper.table_controls import TableControls
from exalted_mc.widgets.toolkit.background import BackgroundJob
from exalted_mc.widgets.toolkit.base import LOCK, BaseWidget, box
from exalted_mc.widgets.toolkit.following import Following
from exalted_mc.widgets.toolkit.panel import Handler, Panel


class BattleScreen(BaseWidget):
    """Shows `.battle`, until `follow` gives it another.

    A host that does its own saving passes `keep_survivors`, which takes the place of downloading them.
    """

    def __init__(self, battle: Battle, keep_survivors: Handler | None = None) -> None:
        self._following = Following()
        super().__init__("emc-stepper")
        self._hosted, self._acting = bool(keep_survivors), False
        self.armies: Scenario | None = None  # a host's, which may mark more secrets than the battle has
        self.job = BackgroundJob(self._fault)
        self.advice_job = BackgroundJob(self._fault, pause=0)
        self._adviser: Adviser | None = None
        self.on_held: Callable[[], None] = lambda: None  # for a host's autosave
        quietly = partial(self._guard, quiet=True)
        self.table = TableControls(self._live, quietly, self._open, self._table_moved)
        self._status = Panel({"beat": self._guard(self._beat, quiet=True)}, "emc-headline")
        self._buttons = self._live(
            "emc-buttons",
            undo=lambda: self.battle.take_back(),
            redo=lambda: self.battle.redo(),
            decision=self._next_decision,
            step=lambda: self._go(self.battle.step, skip_idle=False),
            play=self._play,
            pause=lambda: None,  # as every other control does
            run=self._run,
            dice=lambda choice: toolbar.set_dice(self.battle, choice),
            save=self._save_battle,
            invite=self.table.invite,
            tools=lambda: self._open(dialogs.storyteller_tools(self.battle, self._handouts())),
        )
        self._orders = self._live(
            "emc-orders",
            enter=self._enter,
            defend=self._defend,
            look=self._look,
            report=lambda: self._handouts()["Report"](),
            survivors=keep_survivors or self._ask_about_survivors,
        )
        self._rolls = self._live("emc-rolls", defend=self._defend, enter=self._enter)
        self._conditions = ConditionsPane(self._live, lambda: self.battle, self._open)
        self.centre = Centre(self._live, lambda: self.battle, self._look, self._conditions.widget)
        self._story = StoryPane(self._live)
        self._sides = SidesPane(
            self._live,
            order=lambda name: self._rows.open_row(name),
            defend=self._defend,
            edit=lambda name: self._open(dialogs.edit(self.battle, name)),
            put_in=lambda name, place, inside: self.battle.put_in(name, place, inside=inside),
            leave=lambda name, left: self._left.set_combatant(name, left),
            leave_side=lambda side, left: self._left.set_side(self.battle, side, left),
        )
        # The keyboard goes through them in this order, so the long lists come last.
        parts = self._orders, self._rolls, self.centre.widget, self._sides.widget, self._story.widget
        self._lay_out(box("emc-topbar", self._status, self._buttons), self.table.widget, box("emc-war-table", *parts))
        self.follow(battle)

    def follow(self, battle: Battle) -> None:
        with LOCK:
            self.battle, self._left = battle, playing.LeftToTactics()
            self._editor, self._dice = OrderEditor(battle), RealDice(battle)
            self._drop_advice()
            self._adviser = Adviser(battle, self._editor, self._advise)
            self._rows = OrderRows(battle, self._editor, self._dice, self._adviser)
            for panel in (self._orders, self._rolls):
                panel.handlers |= self._handlers(self._rows.handlers | self._dice.handlers)
            self._playing, self._entry, self.centre.chosen = False, battle.journal.frame.entry, ""
            self._looking: int | None = None
            self._following.follow(battle, self._changed)
            self.table.follow(battle)
            self._open(None)
            self._draw()

    def _handouts(self) -> dict[str, Handler]:
        """Each downloads something, by its label."""

        def hand_out(make: Callable[..., WithNotes[handouts.Handout]]) -> None:
            page = make(self.battle, armies=self.armies)
            self._download(page.value.file_name, page.value.html.encode())
            if page.notes:
                self._say("\n".join(page.notes))

        return {
            "Report": partial(hand_out, handouts.report),
            "Unit cards": partial(hand_out, handouts.unit_cards),
            "Survivors": self._ask_about_survivors,
        }

    def close(self) -> None:
        if self._following.active:
            self.job.stop()
            self._drop_advice()
            self._following.stop()
            self.table.close()
        super().close()

    def _live(self, css_class: str = "", kind: type[Panel] = Panel, /, **handlers: Handler) -> Panel:
        return kind(self._handlers(handlers), css_class)

    def _handlers(self, actions: dict[str, Handler]) -> dict[str, Handler]:
        actions = {"rule": self._explain, **actions}
        return self._guarded({verb: partial(self._act, action) for verb, action in actions.items()})

    def _act(self, action: Handler, *args: Any) -> None:
        """Whatever the user does pauses Play, and is drawn once, however often it changes the battle."""
        self.job.stop()
        self._acting, self._playing, before = True, False, self.held
        try:
            action(*args)
        finally:
            self._acting = False
            self._draw()
        if self.held != before:
            self.on_held()

    @property
    def held(self) -> list[list[Any]]:
        """The rolls that wait in boxes, as plain data."""
        return self._dice.held

    @held.setter
    def held(self, rolls: list[list[Any]]) -> None:
        self._dice.restore(rolls)
        self._draw()

    @property
    def not_in_a_save(self) -> str:
        """A warning, while anything has been typed that is not yet part of the battle."""
        table, tick = self.table.settings or {}, self.battle.tick
        rolls = [*self.held, *(roll for rolls in table.get("held", {}).values() for roll in rolls)]
        loose = table.get("stunts") or any(roll[0] == tick for roll in rolls)
        return "A saved battle does not hold the rolls typed ahead, or the stunts that wait for dice." if loose else ""

    def _changed(self) -> None:
        with LOCK:
            if not self._acting:
                self._guard(self._moved_by_others, quiet=True)()

    def _moved_by_others(self) -> None:
        """A dialog hides the battle, so it says when a tick has passed behind it."""
        tick = self._entry.state.tick
        self._draw()
        if self._dialog and self._dialog.buttons and tick != self.battle.tick:
            raise ExaltedError(f"The battle has moved to tick {self.battle.tick}. What you do here applies to that.")

    def _table_moved(self) -> None:
        self._dice.take_held()
        if self._players != self.table.players:
            self._changed()

    def _go(self, play: Callable[[], object], skip_idle: bool = True) -> None:
        """Play from what is on show: the orders in the rows, and the successes in their boxes."""
        self._editor.need_accepted()
        self._dice.need_readable()
        self.table.need_stunts_answered()
        self._dice.skip_idle, self._looking = skip_idle, None
        if play() is False:
            self._say(f"Nobody has won after {playing.MOST_TICKS} more ticks. Change a tactic, or have a side concede.")
        self._dice.take_held()

    def stop_only_for(self, name: str) -> None:
        """Leave everyone else to their tactics, so that Next decision passes over them."""
        with LOCK:
            for one in self.battle.state:
                self._left.set_combatant(one.name, one.name != name)
            self._draw()

    def _next_decision(self) -> None:
        self._go(partial(playing.play_to_decision, self.battle, self._left))

    def _run(self) -> None:
        self._go(partial(playing.play_to_end, self.battle))

    def _enter(self) -> None:
        """Enter in a row's box takes every box that is filled, with no need to press anything first."""
        if self.battle.pending:
            self._dice.take_held()
        elif self._dice.holding:
            self._go(self.battle.advance)

    def _play(self) -> None:
        self._playing, self._looking = True, None

    def _beat(self, tick: int) -> None:
        def advance() -> None:
            self._go(self.battle.advance)
            self._playing = True

        if self._playing and tick == self.battle.tick:  # a second view of this screen beats too
            self._act(advance)

    def _look(self, tick: str | None) -> None:
        self._looking = None if tick is None or int(tick) >= self.battle.tick else int(tick)

    def _defend(self, name: str, against: str | None = None) -> None:
        self._open(defending.dialog(self.battle, name, against))

    def _advise(self, question: Question) -> None:
        """Unlike the odds, it goes on through other clicks, and only waits while each is served."""

        def give_way() -> None:
            with LOCK:
                pass

        self.advice_job.start(lambda _stop: question.work_out(give_way, self._changed))

    def _drop_advice(self) -> None:
        if self._adviser:
            self._adviser.drop()

    def _ask_about_survivors(self) -> None:
        self._open(KeepSurvivors(self.battle, "Download", self._save_survivors).dialog)

    def _save_survivors(self, survivors: WithNotes[Scenario]) -> None:
        self._save(survivors.value)
        if survivors.notes:
            self._say("\n".join(survivors.notes))

    def _save_battle(self) -> None:
        self._save(self.battle)
        if self.not_in_a_save:
            self._say(self.not_in_a_save)

    def _save(self, thing: Battle | Scenario) -> None:
        self._download(saves.file_name(thing), saves.dumps(thing))

    def _draw(self) -> None:
        battle, timeline = self.battle, forecasts.timeline_of(self.battle)
        if self._entry is not battle.journal.frame.entry:
            self._entry, self._looking = battle.journal.frame.entry, None
        self._playing &= not (battle.over or battle.pending)
        pages = list(timeline.pages)
        self._players = self.table.players
        past = pages if self._looking is None else timeline.until(self._looking)
        scene = Scene(battle, pages, past, players=self._players)
        self._buttons.show(toolbar.buttons(battle, self._playing, can_save=not self._hosted))
        self._dice.hold_again(battle)
        if scene.live:
            self._dice.forget_rows()
            self._rows.work_out(scene.players)
            self._orders.show_keyed(self._rows.parts())
            self._rolls.show_keyed(self._dice.parts())
        else:
            self._orders.show(macros("orders").looking(scene.past[-1].entry.state.tick))
            self._rolls.show()
        self._sides.draw(scene, self._left)
        self._story.draw(scene)
        self._conditions.draw(scene)
        self.centre.draw(scene)
        self.table.draw(self.armies)
        self._draw_status(scene)  # last, so that it never announces a roll whose box is not there yet
        self.job.start(partial(self._work_out_odds, scene))

    def _draw_status(self, scene: Scene) -> None:
        self._status.show(toolbar.status(self.battle, self._playing), toolbar.chances(scene))

    def _work_out_odds(self, scene: Scene, stop: Event) -> None:
        """The odds that are too slow for a click."""

        def then(draw: Callable[[], None]) -> None:
            with LOCK:
                if not stop.is_set():
                    draw()

        if scene.live:
            for odds in self._rows.previews:
                if stop.is_set():
                    return
                str(odds)  # it keeps what it works out
            then(lambda: self._orders.show_keyed(self._rows.parts(slow_odds=True)))
        winning = self.centre.winning
        charted = self.centre.chosen == winning.title
        for page in (scene.past[-1], *(winning.wanted(scene) if charted else ())):
            forecasts.work_out_chances(page, stop)
            then(partial(self._draw_status, scene))
            if charted:
                then(partial(winning.draw, scene))
