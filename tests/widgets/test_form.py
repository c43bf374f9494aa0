import json
import re
from html import unescape

import pytest

import exalted_mc as mc
from exalted_mc import presets
from exalted_mc.engine.orders import ORDERS, Defence
from exalted_mc.panes.form import Form
from tests.widgets.python_words import in_html


def unit_form(**keys):
    return Form(mc.Unit, {"name": "Pikes", "side": "Valley", "magnitude": 3, **keys})


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("drill", " 4 ", 4),
        ("morale", "Perfect", "perfect"),
        ("position", "−30, 12.5", (-30, 12.5)),
        ("formation", "skirmish", "skirmish"),
        ("name", "12", "12"),
        ("ranged_attack", "", None),
        ("fortified", True, True),
    ],
)
def test_what_is_typed_becomes_the_value(key, text, value):
    form = unit_form(ranged_attack=2)
    form.change("set", [key], text)
    assert getattr(form.value(), key) == value


def test_lists_and_tables_nest():
    form = unit_form()
    form.change("add", ["commander"], "blank")
    form.change("add", ["commander", "weapons"], "Axe")
    form.change("add", ["commander", "weapons"], "Knife")
    form.change("set", ["commander", "weapons", 1, "tags"], "thrust, piercing")
    form.change("set", ["commander", "health_levels"], "0, -1, -4")
    form.change("remove", ["commander", "weapons", 0])
    form.change("set", ["commander", "weapons", 1, "damage"], "9")  # from a row that has gone
    knife = presets.WEAPONS["Knife"].replace(tags=["thrust", "piercing"])
    assert form.value().commander == mc.Character(weapons=[knife], health_levels=[0, -1, -4])


def test_every_mistake_is_kept_and_marked_beside_its_control():
    form = unit_form(commander={"weapons": [{"name": "Axe"}]})
    form.change("set", ["drill"], "31")
    form.change("set", ["commander", "weapons", 0, "speed"], "?")
    assert form.mistakes() == {
        ("drill",): "Must be at most 30, not 31.",
        ("commander", "weapons", 0, "speed"): "Must be a whole number.",
    }
    assert re.search(r'aria-label="Drill" aria-invalid=true +value="31"', form.whole())
    with pytest.raises(mc.ExaltedError, match=r"^Commander, Weapons, Speed: Must be a whole number"):
        form.value()


def test_keys_that_disagree_stay_marked_at_the_one_that_began_it():
    form = unit_form(commander={"soak": 2})
    form.change("set", ["commander", "armor_soak"], "5")
    assert list(form.mistakes()) == [("commander", "armor_soak")]
    form.change("set", ["commander", "war"], "3")
    assert list(form.mistakes()) == [("commander", "armor_soak")]
    form.change("set", ["commander", "soak"], "5")
    assert not form.mistakes()


def test_every_key_of_a_unit_has_a_control():
    form = unit_form(tactic="ambush", hull={"soak": 1})  # so that every key matters
    calls = [json.loads(unescape(call)) for call in re.findall(r'data-do="([^"]+)"', form.whole())]
    assert {path[0] for _, _, path, *_ in calls} == set(mc.Unit.model_fields)


def test_a_mistake_holds_back_no_other_value():
    form = unit_form(commander={"soak": 0, "war": 1})
    form.change("set", ["drill"], "2")
    form.accepted()
    for path, text in [(["drill"], "99"), (["commander", "armor_soak"], "4"), (["commander", "soak"], "2")]:
        form.change("set", path, text)
    form.change("set", ["commander", "war"], "3")
    assert form.accepted() == unit_form(drill=2, commander={"soak": 2, "war": 3}).value()
    assert form.mistakes()["commander", "armor_soak"] == "Armor soak (4) is part of soak (2), so raise soak to match."
    form.change("set", ["commander", "soak"], "4")
    assert (form.accepted().commander.armor_soak, list(form.mistakes())) == (4, [("drill",)])


def test_rows_come_and_go_round_one_with_a_mistake():
    form = unit_form(weapons=[{"name": "Axe", "speed": 4}, {"name": "Maul", "speed": 6}])
    form.change("set", ["weapons", 1, "speed"], "0")
    form.change("remove", ["weapons", 0])
    form.change("add", ["weapons"], "blank")
    form.change("set", ["weapons", 1, "damage"], "9")
    assert form.accepted().weapons == (mc.Weapon(name="Maul", speed=6), mc.Weapon(damage=9))
    assert list(form.mistakes()) == [("weapons", 0, "speed")]


def test_a_second_blank_charm_has_a_name_of_its_own():
    form = Form(mc.Character, {})
    for _ in range(2):
        form.change("add", ["charms"], "blank")
    assert [charm.name for charm in form.value().charms] == ["Charm", "Charm 2"]


def test_its_owner_can_refuse_one_value():
    def check(unit):
        if unit.name == "Taken":
            raise mc.ExaltedError("Two are named Taken.")

    form = Form(mc.Unit, unit_form().data, check=check)
    form.change("set", ["name"], "Taken")
    form.change("set", ["might"], "1")
    assert form.accepted() == unit_form(might=1).value()
    assert form.mistakes() == {("name",): "Two are named Taken."}


def test_an_option_that_cannot_matter_is_hidden_until_it_has_a_value():
    attack = {"target": "Wolves", "effects": [{"name": "Luck"}]}
    shown = Form(mc.Attack, attack, choices={"weapon": []}, unused=["hull"]).whole()
    assert "Extra attacks" in shown
    assert not any(label in shown for label in ("Strike the hull", "Perfect defence", "Weapon"))
    assert "Strike the hull" in Form(mc.Attack, attack | {"hull": True}, unused=["hull"]).whole()
    assert "Perfect defence" in Form(Defence, {"name": "Bears", "effects": [{"name": "Luck"}]}).controls("effects")


EVERY_TABLE = {"commander": {"weapons": [{}], "charms": [{"name": "Edge", "type": "simple"}]}, "hull": {}}


@pytest.mark.parametrize("model", [mc.Unit, mc.Solo, mc.Crowd, mc.Rulings, Defence, *ORDERS.values()])
def test_no_form_shows_a_python_word(model):
    data = EVERY_TABLE if model is mc.Unit else {}
    assert not in_html(Form(model, data).whole(skip=["actions"]))
