"""Works the Armies tab's builder through its own controls, in any order, with right and wrong values."""

import json

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

import exalted_mc as mc
from exalted_mc.widgets.workbench.armies import Armies, members
from tests.widgets.python_words import in_text, readable
from tests.widgets.using import label_of, pages, send

TYPED = ["0", "1", "2", "4", "40", "-1", "?", "", "Pikes", "Wolves", "3, 4", "0, x"]
PIKES = mc.Unit(name="Pikes", side="Valley", magnitude=3, drill=2, commander={"name": "Mara", "weapons": [{}]})
WOLVES = mc.Unit(name="Wolves", side="Wyld", troops=30, secret=True)
FERN = mc.Solo(name="Fern", side="Valley", target="Wolves")
PURPOSE = {
    "conditions": [mc.Condition(name="Hill", kind="hill", inside=["Pikes"], units=["Pikes", "Fern"], sides=["Valley"])],
    "goals": [mc.Goal(side="Wyld", defeat=["Mara", "Fern"]), mc.Goal(side="Valley", reach="Hill", who=["Pikes"])],
    "break_at": {"Wyld": 0.5},
}
picks = st.randoms(use_true_random=True)


def at(data, path):
    for step in path:
        data = data[step] if isinstance(step, int) else getattr(data, step)
    return data


def same(value, typed):
    """Whether a sheet's value is the one that this text stands for."""
    if isinstance(value, tuple):
        items = value[0] if value and isinstance(value[0], tuple) else value
        parts = typed.split(", ")
        return len(items) == len(parts) and all(map(same, items, parts))
    return (f"{value:g}" if isinstance(value, float) else str(value)).casefold() == typed.casefold()


class Building(RuleBasedStateMachine):
    @initialize(rules=st.sampled_from(["standard", "streamlined"]), random=picks)
    def open(self, rules, random):
        self.random = random
        self.first = mc.Scenario(rules=rules, units=[PIKES, WOLVES], solos=[FERN], **PURPOSE)
        self.armies = Armies(self.first)
        self.editor = [panel for panel, _ in pages(self.armies._builder)]
        self.read()

    def read(self):
        self.pages, self.found = pages(self.armies), {}

    def find(self, selector):
        if selector not in self.found:
            self.found[selector] = [(panel, node) for panel, page in self.pages for node in page.select(selector)]
        return list(self.found[selector])

    def work(self, panel, node, *value):
        before, call = self.armies.scenario, json.loads(node["data-do"])
        send(panel, *call, *value)
        self.read()
        if call[0] not in ("undo", "remove_goal", "remove_condition", "press"):
            self.whatever_went_is_named(before, self.armies.scenario)
        if self.find("dialog") and not node.find_parent("dialog"):
            self.fill_in_the_dialog()

    def whatever_went_is_named(self, before, after):
        said = " ".join(node.get_text() for _, node in self.find(".emc-banner"))
        lost = sum(len(getattr(before, key)) - len(getattr(after, key)) for key in PURPOSE)
        assert said.count(" is dropped") == lost

    def fill_in_the_dialog(self):
        """Nothing counts until its button is pressed. Then it is taken, or stays open with a reason."""
        random, before = self.random, self.armies.scenario
        for _ in range(random.randint(1, 5)):
            panel, node = random.choice(self.find("dialog :is(input, select, textarea)"))
            if node.name == "select":
                option = random.choice(node.select("option"))
                self.work(panel, node, option.get("value", option.text))
            elif node.get("type") == "checkbox":
                self.work(panel, node, not node.has_attr("checked"))
            else:
                self.work(panel, node, typed := random.choice(TYPED))
                assert not typed or self.boxes("dialog").get(node["data-do"], (typed,))[0] == typed
        assert self.armies.scenario == before
        self.no_python_word_shows()
        self.work(*self.find("dialog .emc-primary")[0])
        if self.find("dialog"):
            assert self.armies.scenario == before
            assert self.find("dialog > footer [role=alert]:not([hidden])")
            self.work(*self.find("dialog > footer button")[-1])  # Cancel

    @property
    def member(self):
        chosen = [label_of(node) for _, node in self.find(".emc-side [aria-pressed=true]")]
        return next((one for one in members(self.armies.scenario) if one.name in chosen), None)

    def boxes(self, within=""):
        """What each box of the sheet and the trooper shows, and whether it is marked as wrong."""
        found = self.find(f"{within} input:not([type=checkbox], [type=file])")
        return {node["data-do"]: (node["value"], node.has_attr("aria-invalid")) for _, node in found}

    @rule(random=picks, in_sight=st.booleans())
    def type(self, random, in_sight):
        if not self.member:
            return
        editor = [each for each in self.find("input:not([type=checkbox], [disabled])") if each[0] in self.editor]
        panel, node = random.choice([each for each in editor if not (in_sight and each[1].find_parent("details"))])
        typed, before = random.choice(TYPED), self.armies.scenario
        self.work(panel, node, typed)
        form, _, path = json.loads(node["data-do"])
        shown, wrong = self.boxes().get(node["data-do"], (typed, False))
        if typed:
            assert shown.casefold() == typed.casefold()
        if typed and form == "form" and not wrong:
            assert same(at(self.member, path), typed)
        if typed and form == "trooper" and wrong:
            assert self.armies.scenario == before
        if wrong or form == "trooper":  # the scenario holds neither, so they are the easiest to lose
            self.leave_and_return(random)

    @rule(random=picks)
    def press(self, random):
        buttons = self.find("button[data-do]:not([disabled], .emc-dots *)")
        self.work(*random.choice([each for each in buttons if label_of(each[1]) != "Import…"]))

    @rule(random=picks)
    def choose(self, random):
        panel, node = random.choice(self.find("select"))
        option = random.choice(node.select("option"))
        self.work(panel, node, option.get("value", option.text))

    @rule(random=picks)
    def tick(self, random):
        panel, node = random.choice(self.find("input[type=checkbox]"))
        self.work(panel, node, not node.has_attr("checked"))

    @rule(random=picks)
    def change_the_purpose(self, random):
        panel, node = random.choice(self.find(".emc-purpose-editor :is(button:not([disabled]), select)"))
        self.work(panel, node, *([random.choice(node.select("option")[1:]).text] if node.name == "select" else []))

    @rule(random=picks)
    def rename_or_change_sides(self, random):
        """No goal, condition or break point may stand in the way."""
        key, typed = random.choice([("name", f"Name {random.randrange(10**6)}"), ("side", "Wyld"), ("side", "Outlaws")])
        for panel, node in self.find(f"""input[data-do='["form","set",["{key}"]]']"""):
            if panel in self.editor and self.member:
                self.work(panel, node, typed)
                assert getattr(self.member, key) == typed

    @rule()
    def look_at_the_troops(self):
        before = self.armies.scenario
        for found in self.find("""[data-do='["show_trooper",true]']"""):
            self.work(*found)
        assert self.armies.scenario == before

    @rule(random=picks)
    def leave_and_return(self, random):
        here, others = self.find(".emc-side [aria-pressed=true]"), self.find(".emc-side [aria-pressed=false]")
        if here and others:
            before = self.armies.scenario, self.boxes()
            self.work(*random.choice(others))
            self.work(*here[0])
            assert (self.armies.scenario, self.boxes()) == before

    @invariant()
    def each_box_is_in_the_sheet_or_marked_with_a_reason(self):
        member, refused = self.member, {id(node.parent) for _, node in self.find(".emc-mistake")}
        for panel, node in self.find("input:not([type=checkbox], [type=file])"):
            form, _, path = json.loads(node["data-do"])
            if node.has_attr("aria-invalid"):
                assert node.find_parent(class_="emc-field").select(".emc-mistake")
            elif member and form == "form" and panel in self.editor and node["value"]:
                inside_a_mistake = any(id(parent) in refused for parent in node.parents)
                value = None if inside_a_mistake else at(member, path)
                assert value is None or same(value, node["value"])

    @invariant()
    def no_python_word_shows(self):
        assert not in_text("\n".join(text for _, page in self.pages for text in readable(page)))

    def teardown(self):
        """Undo change leads all the way back."""
        if not hasattr(self, "armies"):
            return
        while undo := self.find("""[data-do='["undo"]']:not([disabled])"""):
            self.work(*undo[0])
        assert self.armies.scenario == self.first
        self.armies.close()


TestBuilding = Building.TestCase
TestBuilding.settings = settings(max_examples=8, stateful_step_count=20, phases=[Phase.generate])
