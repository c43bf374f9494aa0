"""The whole toolkit as one tabbed app."""

from collections.abc import Callable, Sequence
from threading import Event
from typing import Any

from markupsafe import Markup
from traitlets import Instance, observe

from exalted_mc.battle import Battle
from exalted_mc.battle.history import Frame
from exalted_mc.english import listing
from exalted_mc.errors import ExaltedError
from exalted_mc.files import links, saves, scenarios
from exalted_mc.files.notes import WithNotes, catching_warnings
from exalted_mc.model import Scenario
from exalted_mc.panes.base import Dialog
from exalted_mc.panes.form import Form
from exalted_mc.views.html import macros
from exalted_mc.widgets.stepper.screen import BattleScreen
from exalted_mc.widgets.stepper.survivors import KeepSurvivors
from exalted_mc.widgets.toolkit.background import BackgroundJob
from exalted_mc.widgets.toolkit.base import LOCK, BaseWidget, box
from exalted_mc.widgets.toolkit.following import Following
from exalted_mc.widgets.toolkit.panel import Handler
from exalted_mc.widgets.workbench import autosave, file_dialogs
from exalted_mc.widgets.workbench.tabs import Tabs, tab_class

_RESTART = {"Start a new battle": ("restart",)}


def _carry_dice(old: Battle, new: Battle) -> None:
    """Those who rolled real dice go on doing so, as far as they are in the new battle."""
    manual, kinds = old.journal.dice.manual, old.journal.dice.manual_kinds
    if not isinstance(manual, bool):
        manual = manual & {*new.state.sides, *new.state.combatants}
    new.journal.dice = new.journal.dice._replace(manual=manual, manual_kinds=kinds)


class Workbench(BaseWidget):
    """`.scenario` is the armies as they are being edited, and `.battle` the fight in progress, if there is one."""

    scenario = Instance(Scenario)

    def __init__(self, scenario: Scenario | Battle | None = None) -> None:
        if not isinstance(scenario, Scenario | Battle | None):
            raise ExaltedError(f"A Workbench opens a Scenario or a Battle, not {type(scenario).__name__}. See mc.load.")
        self._following = Following()
        super().__init__("emc-workbench")
        self._stepper: BattleScreen | None = None
        self._why_no_battle = ""  # why the armies cannot fight
        self._downloaded: tuple[Scenario | None, Frame | None] = (None, None)  # as they were last saved
        self._fragment: str | None = None  # the end of the page's address, once the browser has told it
        self._opens_first_link = scenario is None
        self._autosaves: Sequence[Sequence[str]] = ()
        self._offers_autosave = True
        self._restored_slot = ""  # the autosave that this page's own takes the place of
        self._job = BackgroundJob(self._fault, pause=0.4)
        self._link_options = Form(file_dialogs.LinkOptions, {})
        self._title = self._panel("emc-headline")
        self._offer = self._panel(restore=self._fetch, decline=self._decline)
        self._notice = self._panel("emc-stack", restart=self._restart)
        self._tabs = Tabs(self._panel, self._draw)
        self._slots = self._tabs.slots
        self._slots["Battle"].children = (self._notice,)
        from_browser: dict[str, Handler] = {
            "link": self._on_link,
            "found": self._on_autosaves_found,
            "fetched": self._restore,
            "no room": self._no_room,
        }
        self._storage = autosave.BrowserStorage(
            {verb: self._guard(handler, quiet=True) for verb, handler in from_browser.items()}
        )
        buttons = (
            self._button("Open…", self._choose_file),
            self._button("Save…", self._choose_download),
            self._button("Share…", self._share),
        )
        toolbar = box("emc-toolbar", self._title, box("emc-row", *buttons))
        self._lay_out(self._storage, toolbar, self._offer, self._tabs.widget)
        self._load(scenarios.example("ford") if scenario is None else scenario)

    @property
    def battle(self) -> Battle | None:
        self._update_battle()
        return self._battle

    @property
    def _battle(self) -> Battle | None:
        return self._stepper.battle if self._stepper and not self._why_no_battle else None

    @property
    def _begun(self) -> bool:
        battle = self._battle
        return bool(battle and (battle.tick or battle.journal.can_undo or battle.journal.undone))

    @property
    def _battle_in_progress(self) -> Battle | None:
        return self._battle if self._begun else None

    @property
    def _unsaved(self) -> list[Battle | Scenario]:
        """The files that would keep all the work. A saved battle holds the armies that it began with."""
        (scenario, frame), battle = self._downloaded, self._battle_in_progress
        battles = [battle] if battle and battle.journal.frame is not frame else []
        kept = [scenario, *(each.scenario for each in battles)]
        return [*battles] if self.scenario in kept else [*battles, self.scenario]

    def _left_out(self) -> Markup:
        """A warning, while a form under Armies holds a value that the battle and the files lack."""
        names = [name for armies in self._slots["Armies"].children for name in armies.mistyped]
        text = f"A wrong value typed for {listing(names)} is left out. Mend that under Armies."
        return Markup(macros("common").note(text, "warn") if names else "")

    def _not_in_a_save(self) -> Markup:
        text = self._stepper.not_in_a_save if self._stepper else ""
        return Markup(macros("common").note(text, "warn") if text else "")

    def _show_battle(self, battle: Battle) -> None:
        self._why_no_battle = ""
        if self._stepper:
            self._stepper.follow(battle)
        else:
            self._stepper = BattleScreen(battle, keep_survivors=self._guard(self._keep_survivors))
            self._stepper.table.on_settings = self._stepper.on_held = lambda: self._job.start(self._autosave)
            self._slots["Battle"].children = (self._notice, self._stepper)
        self._following.follow(battle, self._changed)

    def _update_battle(self, restart: bool = False) -> None:
        """Start a battle from the armies if there is none, or if they have changed and it has not begun."""
        old = self._battle
        if restart or not old or (old.scenario != self.scenario and not self._begun):
            try:
                battle = Battle(self.scenario)
            except ExaltedError as error:
                self._why_no_battle = str(error)
                return
            if old:
                _carry_dice(old, battle)
            self._show_battle(battle)

    def _load(self, opened: Scenario | Battle, armies: Scenario | None = None, downloaded: bool = True) -> None:
        self._job.stop()
        scenario = armies or (opened.scenario if isinstance(opened, Battle) else opened)
        frame = opened.journal.frame if isinstance(opened, Battle) else None
        self._downloaded = (scenario, frame) if downloaded else (None, None)
        self._why_no_battle = "It has not started."  # so that the old battle is not kept
        if isinstance(opened, Battle):
            self._show_battle(opened)
        self.scenario = scenario
        self._update_battle()
        self._open(None)
        self._tabs.show("Battle" if self._battle else "Armies")
        self._changed()

    def _confirm_replace(
        self, opened: Scenario | Battle, then: Callable[[], None], again: bool = False, doing: str = ""
    ) -> None:
        """Call `then`, but ask first if that would replace work in progress. Starting `again` keeps the armies."""
        at_risk = [thing for thing in self._unsaved if not (again and thing is self.scenario)]
        if not (self._begun or at_risk or self._not_in_a_save()):
            then()
            return

        def save_first() -> None:
            for thing in at_risk:
                self._save(thing)
            then()

        name = opened.scenario.name if isinstance(opened, Battle) else opened.name
        kinds = ["the battle" if isinstance(thing, Battle) else "the changed armies" for thing in at_risk]
        words = f"{doing or f'Opening {name}'} replaces {'this battle' if again else 'all that is open now'}."
        words += f" You have not downloaded {listing(kinds)}." if at_risk else " It has been downloaded."
        words += " They are two files, so let your browser take both." if len(at_risk) > 1 else ""
        note = macros("common").note(words) + self._not_in_a_save()
        buttons = {"Download, then replace": save_first} if at_risk else {}
        self._open(Dialog("Replace the present battle?", lambda: note, buttons | {"Replace": then}))

    def _read_and_load(self, read: Callable[[], Scenario | Battle]) -> None:
        opened = catching_warnings(read)

        def load() -> None:
            self._load(opened.value)
            self._tell(opened.notes)

        self._confirm_replace(opened.value, load)

    def _tell(self, notes: Sequence[str]) -> None:
        if notes:
            self._say("\n".join(dict.fromkeys(notes)))

    def _restart(self) -> None:
        Battle(self.scenario)  # armies that cannot fight must not cost the present battle

        def restart() -> None:
            self._update_battle(restart=True)
            self._changed()

        self._confirm_replace(self.scenario, restart, again=True, doing="Starting again")

    def _keep_survivors(self) -> None:
        if self._battle:
            self._open(KeepSurvivors(self._battle, "Keep them", self._go_on_with).dialog)

    def _go_on_with(self, survivors: WithNotes[Scenario]) -> None:
        def keep() -> None:
            self._load(survivors.value, downloaded=False)
            self._tabs.show("Armies")
            self._draw()
            has_enemy = self._battle and len(self._battle.state.sides) > 1
            next_step = "Look the armies over" if has_enemy else "Add their next enemy"
            self._say("\n".join([f"The survivors are here. {next_step}, and go to Battle.", *survivors.notes]))

        self._confirm_replace(survivors.value, keep, doing="Going on with the survivors")

    def _choose_file(self) -> None:
        self._open(file_dialogs.open_dialog(self._read_and_load, self._autosaves, self._storage.fetch))

    def _choose_download(self) -> None:
        dialog = file_dialogs.save_dialog(self.scenario, self.battle, self._save, self._download, self._say)
        self._open(dialog._replace(body=lambda: self._left_out() + self._not_in_a_save() + dialog.body()))

    def _share(self) -> None:
        # The repository is remembered, but secrets must be asked for each time.
        self._link_options.data.pop("include_secrets", None)
        self._open(file_dialogs.share_dialog(self.scenario, self._link_options))

    def _save(self, thing: Scenario | Battle) -> None:
        self._download(saves.file_name(thing), saves.dumps(thing))
        scenario, frame = self._downloaded
        if isinstance(thing, Scenario):
            scenario = thing
        else:
            frame = thing.journal.frame
            if thing.scenario == self.scenario:  # a saved battle holds its scenario too
                scenario = self.scenario
        self._downloaded = scenario, frame
        self._draw()

    def _on_link(self, fragment: str) -> None:
        """Open a link in the page's address. A Workbench that was given a scenario ignores the one it starts with."""
        previous, self._fragment = self._fragment, fragment
        wanted = self._opens_first_link if previous is None else fragment != previous
        if wanted and fragment.startswith("#s="):
            self._read_and_load(lambda: links.from_link(fragment))

    def _on_autosaves_found(self, found: Sequence[Sequence[str]]) -> None:
        self._autosaves = [each for each in found if each[0] != self._storage.slot]
        self._draw()

    def _decline(self) -> None:
        self._offers_autosave = False
        self._draw()

    def _fetch(self, slot: str) -> None:
        self._storage.fetch(slot)

    def _restore(
        self,
        slot: str,
        parts: Sequence[str] | None,
        table: dict[str, Any] | None = None,
        rolls: Sequence[list[Any]] = (),
    ) -> None:
        read = catching_warnings(lambda: autosave.unpack(parts))
        armies, opened = read.value

        def restore() -> None:
            self._restored_slot, self._offers_autosave = slot, False
            self._autosaves = [each for each in self._autosaves if each[0] != slot]
            self._load(opened, armies, downloaded=False)
            self._tell(read.notes)
            if rolls and self._stepper:
                self._stepper.held = list(rolls)
            if table and self._stepper:
                self._stepper.table.restore(table)

        self._confirm_replace(opened, restore)

    def _no_room(self) -> None:
        self._say("This browser will not keep an autosave. Use Save to download your work.")

    def _autosave(self, stop: Event) -> None:
        with LOCK:
            if stop.is_set():
                return
            armies, label = self.scenario, self.scenario.name
            table = self._stepper.table.settings if self._stepper else None
            rolls = self._stepper.held if self._stepper else []
            if battle := self._battle if table or rolls else self._battle_in_progress:
                battle = battle.copy()
                label += f", tick {battle.tick}"
        try:
            parts = autosave.pack(armies, battle)
        except ExaltedError as error:
            self._say(f"There is no autosave. {error}")
            return
        if not stop.is_set():
            self._storage.keep(label, parts, self._restored_slot, table, rolls)

    @observe("scenario")
    def _changed(self, _change: object = None) -> None:
        with LOCK:
            self._draw()
            if self._begun or self._unsaved:
                self._job.start(self._autosave)

    def _update_tabs(self, title: str) -> None:
        """Make the chosen tab if it is new, and give each tab the armies or the battle that it needs."""
        if not self._slots[title].children and (kind := tab_class(title)):
            widget = kind(self.scenario) if hasattr(kind, "scenario") else kind()
            self._slots[title].children = (widget,)
            if hasattr(kind, "scenario"):
                widget.observe(lambda change: setattr(self, "scenario", change.new), "scenario")
        for widget in self._slots["Armies"].children:
            widget.scenario = self.scenario
        for calculator in self._slots["Rally"].children:
            calculator.battle = self.battle if title == "Rally" else None  # out of sight, it must not slow a step
        for forecaster in self._slots["Forecast"].children:
            # It sets to work whenever it is given anything, so it is kept idle while out of sight.
            if title == "Forecast":
                battle = self._battle_in_progress
                left_behind = battle and battle.over and battle.scenario != self.scenario
                forecaster.scenario, forecaster.battle = self.scenario, None if left_behind else battle
                forecaster.resume()
            else:
                forecaster.battle = None
                forecaster.cancel()

    def _draw(self) -> None:
        drawn, title = macros("workbench"), self._tabs.title
        self._update_tabs(title)
        if title == "Battle":
            self._update_battle()
        battle = self._battle
        on_show = battle.scenario if battle and title == "Battle" else self.scenario
        self._title.show(drawn.title(on_show.name, on_show.rules, bool(self._unsaved)))
        if self._offers_autosave and self._autosaves:
            slot, label = self._autosaves[0]
            buttons = {"Restore": ("restore", slot), "Not now": ("decline",)}
            self._offer.show(drawn.notice(f"This browser has an autosave: {label}.", buttons))
        else:
            self._offer.show(self._left_out() if title == "Forecast" else None)
        if self._stepper:
            self._stepper.layout.display = None if battle else "none"
            self._stepper.armies = self.scenario
            self._stepper.table.draw(self.scenario)
        if not battle:
            self._notice.show(macros("common").note(f"{self._why_no_battle} Mend that under Armies.", "warn"))
        elif battle.scenario != self.scenario:
            self._notice.show(drawn.notice("The armies have changed since this battle began.", _RESTART))
        elif battle.over:
            self._notice.show(drawn.notice("This battle is over.", _RESTART))
        else:
            self._notice.show(self._left_out() or drawn.hint(self.scenario.description))

    def close(self) -> None:
        if self.comm and self._stepper:
            self._job.stop()
            self._following.stop()
        super().close()
