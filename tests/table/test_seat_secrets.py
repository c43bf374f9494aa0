"""What reaches a seat, under random play by the Storyteller and the players."""

import json
import random
from contextlib import suppress

import pytest

import exalted_mc as mc
from exalted_mc import limits
from exalted_mc.table.play import plan_of
from tests.battle.test_secrecy import ALIKE, meddle_in_secret, with_secrets
from tests.rules import chaos
from tests.table.kit import Player, add_slow_odds, any_call, duel, wait_for_advice

SHEETS = ("all", "rough", "seen")


@pytest.fixture(autouse=True)
def quick_fingers(monkeypatch):
    monkeypatch.setattr(limits, "SEAT_MESSAGES_AT_ONCE", 10_000)


@pytest.mark.parametrize("seed", range(6))
def test_battles_that_differ_only_in_secrets_send_a_seat_the_same_bytes(seed):
    r = random.Random(seed)
    scenario = chaos.scenario(r)
    plain, twin = mc.Battle(scenario, seed=seed), mc.Battle(with_secrets(scenario, r), seed=seed)
    side = plain.state.sides[0]
    seats = {"Ana": [one.name for one in plain.state if one.side == side]}
    tables = [mc.LiveTable(battle, seats, enemy_sheets=SHEETS[seed % 3]) for battle in (plain, twin)]
    players, watchers = [Player(table, "Ana") for table in tables], [Player(table) for table in tables]
    for turn in range(30):
        asking = players[0].select("[aria-label^='Advice for'][aria-expanded=false]") if turn % 10 == 0 else []
        calls = [(panel, *json.loads(node["data-do"])) for panel, node in asking[:1]]
        if r.random() < 0.4 and not calls:
            calls.append(any_call(players[0], r))
        for call in calls:
            assert len({player.send(*call, id=str(turn)) for player in players}) == 1
            for table in tables:
                wait_for_advice(table)
        with suppress(mc.ExaltedError):
            verb, args, keys = chaos.call(r, plain)
            if verb in (*ALIKE, "advance"):
                for battle in (plain, twin):
                    getattr(battle, "step" if verb == "advance" else verb)(*args, **keys)
        for table in tables:
            add_slow_odds(table)
        if r.random() < 0.3:
            meddle_in_secret(twin, r)
            add_slow_odds(tables[1])
    assert len(players[0].received) > 10
    assert ("Click one to give it" in "".join(players[0].received)) == (SHEETS[seed % 3] == "all")
    assert players[0].received == players[1].received
    assert watchers[0].received == watchers[1].received


@pytest.mark.parametrize("seed", range(3))
def test_whatever_a_player_does_he_learns_no_secret_and_changes_only_his_own_plans(seed):
    r = random.Random(seed)
    scenario = mc.example(("circle", "legion", "squad")[seed])
    first = mc.Battle(scenario).state
    side = first.sides[0]
    keys = {"side": first.sides[1], "first_tick": 0, "notes": "Hush", "position": next(iter(first)).position}
    unseen = [
        mc.Solo(name="Hush Knight", secret=True, **keys),
        mc.Solo(name="Hush Owl", hidden=True, tactic="hold", **keys),
    ]
    battle = mc.Battle(scenario.replace(solos=[*scenario.solos, *unseen]), seed=987654321 + seed)
    battle.set_dice(manual={side} if seed % 2 else False, manual_kinds={"attack"})
    own = [one.name for one in battle.state if one.side == side]
    table = mc.LiveTable(battle, {"Ana": own}, enemy_sheets=SHEETS[seed])
    ana, watcher = Player(table, "Ana"), Player(table)
    for turn in range(30):
        before, others = battle.journal.frame, battle.state.combatants.keys() - table._play.commanded("Ana")
        assert "not one of your choices" not in ana.send(*any_call(ana, r))
        wait_for_advice(table)
        if not before.pending:
            assert battle.journal.frame.entry is before.entry
            assert plan_of(battle.plan, others) == plan_of(before.plan, others)
        if turn % 5 == 4:
            battle.answer() if battle.pending else battle.advance()
            add_slow_odds(table)
    sent = "".join(ana.received + watcher.received)
    assert [word for word in ("Hush", str(battle.seed)) if word in sent] == []


def test_a_refusal_and_a_guess_at_a_name_tell_nothing():
    seen = []
    for name in ("Deathknight Ambush", "Something Else"):
        knight = mc.Solo(name=name, side="Wild", secret=True, position=(5, 5))
        ana = Player(mc.LiveTable(duel(knight, fern={"position": (0, 0)})), "Ana")
        for guess in ("Deathknight Ambus", "Deathknight Ambush"):
            ana.send("emc-map", "drop", "Fern", [5, 5], guess, id=guess)
            assert "Nobody here is named" in ana.text("map")
        seen.append(ana.received)
    assert seen[0] == seen[1]


@pytest.mark.parametrize("enemy_sheets", SHEETS)
def test_she_chooses_how_much_of_an_enemy_is_shown(enemy_sheets):
    seen = []
    for dodge, levels in ((3, 30), (7, 33)):
        battle = duel(ogre={"dodge_dv": dodge, "health_levels": levels, "soak": dodge, "position": (1, 0)})
        battle.edit("Ogre", health=levels // 2)
        ana = Player(table := mc.LiveTable(battle, enemy_sheets=enemy_sheets), "Ana")
        add_slow_odds(table)
        ana.send(*ana.call_for("Chart"), id="chart")
        seen.append(ana.received)
    assert (seen[0] == seen[1]) == (enemy_sheets != "all")
    assert ("battered" in ana.text("sides")) == (enemy_sheets == "rough")
    battle.step()
    assert ("attacked with 3 dice, had DV 5" in ana.text("sides")) == (enemy_sheets != "all")  # each −2 for wounds


def test_a_revealed_combatant_appears():
    table = mc.LiveTable(duel(mc.Solo(name="Knight", side="Wild", secret=True, hidden=True)))
    ana = Player(table, "Ana")
    assert "Knight" not in ana.text("sides")
    table.reveal("Knight")
    assert "Knight" in ana.text("sides")


@pytest.mark.parametrize("enemy_sheets", SHEETS)
def test_a_seat_is_told_the_conditions_in_force(enemy_sheets):
    battle = duel(mc.Solo(name="Knight", side="Wild", secret=True))
    battle.add(mc.Condition(name="Night", ranged_dice=-2))
    battle.add(mc.Condition(name="Dawn", dice=1, from_tick=9))
    battle.add(mc.Condition(name="Frenzy", damage=3, sides=["Wild"]))
    battle.add(mc.Condition(name="Venom", damage=1, units=["Knight"]))
    ana = Player(mc.LiveTable(battle, enemy_sheets=enemy_sheets), "Ana")
    assert "Night Ranged attack dice −2" in ana.text("views")
    others = [name for name in ("Dawn", "Frenzy", "Venom") if name in ana.text("views")]
    assert others == ["Frenzy"] * (enemy_sheets == "all")
    battle.edit("Night", active=False)
    assert "Night" not in ana.text("views")
    assert "The Storyteller turns Night off." in ana.text("log")


@pytest.mark.parametrize("enemy_sheets", SHEETS)
def test_a_side_that_broke_shows_no_strength_that_a_secret_would_explain(enemy_sheets):
    secret = mc.Solo(name="Knight", side="Wild", secret=True, health_levels=40)
    battle = mc.Battle(duel(secret).scenario.replace(break_at={"Wild": 0.5}), seed=1)
    battle.edit("Knight", health=1)  # 31 of 70 levels are left, and the players see 30 of 30
    battle.step()
    sides = Player(mc.LiveTable(battle, enemy_sheets=enemy_sheets), "Ana").text("sides")
    assert "Wild Broke at 50% O" in sides  # the ogre's row comes next
