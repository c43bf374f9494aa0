"""What the battle screen keeps, offers and says, one situation at a time."""

import json

import pytest

import exalted_mc as mc
from exalted_mc.analysis.forecast import forecast
from exalted_mc.panes.row_words import describe
from tests.widgets.using import enter, screen_of, select, send, text, use

NAMES = ("Pikes", "Bows", "Axes", "Wolves")


def four(rules="streamlined", first_ticks=(0, 0, 0, 0), solos=(), **options):
    units = [
        mc.Unit(name=name, side=side, magnitude=3, drill=2, might=2, morale="perfect", first_tick=tick)
        for name, side, tick in zip(NAMES, ("Realm", "Realm", "Wyld", "Wyld"), first_ticks, strict=True)
    ]
    return mc.BattleStepper(mc.Battle(mc.Scenario(rules=rules, units=units, solos=solos), seed=1, **options))


def real_dice():
    return four(manual=True, manual_kinds={"attack", "damage"})


def marching():
    units = [
        mc.Unit(name="Lancers", side="Realm", magnitude=3, drill=3, position=(0, 0), facing=0, first_tick=0),
        mc.Unit(name="Mob", side="Rebels", magnitude=3, tactic="hold", position=(0, 900), first_tick=20),
    ]
    return mc.BattleStepper(mc.Battle(mc.Scenario(rules="standard", units=units), seed=1))


def listed(stepper):
    return [box["value"] for box in select(stepper, "label.emc-made input")]


def given(stepper):
    return [order for _, order in (*stepper.battle.plan.free, *stepper.battle.plan.actions)]


def test_enter_takes_every_box_and_undo_takes_back_one():
    stepper = real_dice()
    for name, typed in zip(NAMES[:3], "010", strict=True):
        use(stepper, f"Successes of {name}", typed)
    enter(stepper, "Successes of Wolves", "1")
    assert (stepper.battle.pending, listed(stepper)) == (None, [*"0101"])
    use(stepper, "Undo")
    assert (stepper.battle.pending.unit, listed(stepper)) == ("Wolves", [*"010"])


def test_a_roll_typed_ahead_stays_in_view_until_it_is_asked_for():
    stepper = real_dice()
    enter(stepper, "Successes of Wolves", "1")
    assert "waiting for its turn" in text(stepper, ".emc-held")
    for _ in range(3):
        use(stepper, "Successes", "0")
    assert (select(stepper, ".emc-held"), listed(stepper)) == ([], [*"0001"])


def test_a_roll_typed_for_a_pool_that_has_changed_is_shown_and_not_taken():
    stepper = real_dice()
    use(stepper, "Successes of Pikes", "1")
    use(stepper, "Stunt 2")
    assert "not used" in text(stepper, ".emc-held")
    use(stepper, "Step")
    assert stepper.battle.pending.unit == "Pikes"
    assert "not used" in text(stepper, ".emc-held")


def test_a_correction_keeps_the_other_rolls_and_the_orders_given_since():
    stepper = real_dice()
    use(stepper, "Next decision")
    for typed in "0100":
        use(stepper, "Successes", typed)
    use(stepper, "Order for Pikes", "Guard")
    use(stepper, "Correct the attack roll of Wolves", "99")
    assert listed(stepper) == [*"010", "99"]
    assert "It is still 0" in text(stepper, ".emc-made")
    use(stepper, "Correct the attack roll of Wolves", "1")
    assert (listed(stepper), given(stepper)) == ([*"0101"], [mc.Guard()])


def test_undoing_twice_takes_back_the_tick_and_then_the_stunt():
    stepper = four()
    use(stepper, "Next decision")
    tick = stepper.battle.tick
    use(stepper, "Stunt 2")
    for label in ("Next decision", "Undo", "Undo"):
        use(stepper, label)
    assert (stepper.battle.tick, given(stepper)) == (tick, [])


def test_next_decision_passes_over_those_left_to_their_tactics():
    stepper = four(first_ticks=(0, 3, 1, 2))
    use(stepper, "Leave Wyld to its tactics", True)
    use(stepper, "Next decision")
    assert stepper.battle.ready == ["Bows"]
    use(stepper, "Undo")
    use(stepper, "Card of Wolves")
    use(stepper, "Leave Wolves to its tactic", False)
    use(stepper, "Next decision")
    assert stepper.battle.ready == ["Wolves"]


def test_a_changed_line_replaces_what_it_showed():
    stepper = marching()
    use(stepper, "Order for Lancers", "Charge")
    use(stepper, "Order for Lancers", "Move")
    assert given(stepper) == [mc.Move("Mob")]
    use(stepper, "Order for Lancers", "Turn")
    for facing in (250, 30):
        use(stepper, "Facing", str(facing))
        assert given(stepper) == [mc.Turn(facing)]


def test_a_line_that_would_push_out_another_is_refused():
    stepper = marching()
    stepper.battle.set_orders("Lancers", [mc.Turn(30), mc.Charge("Mob")])
    use(stepper, "Facing", "180")
    assert "cannot do all of these" in text(stepper, ".emc-order .emc-warn")
    assert text(stepper, "[aria-label='Orders of Lancers'] h4") == "Lancers order refused"
    use(stepper, "Remove Charge")
    assert given(stepper) == [mc.Turn(180)]


def test_one_charm_replaces_another():
    charms = [mc.Charm(name=name, type="reflexive") for name in ("Fire", "Water")]
    solos = [mc.Solo(name=name, side=name, nature="exalt", charms=charms, first_tick=0) for name in "AB"]
    stepper = mc.BattleStepper(mc.Scenario(rules="personal", solos=solos))
    use(stepper, "Order for A", "Use Charm")
    use(stepper, "Charm", "Water")
    assert given(stepper) == [mc.UseCharm("Water")]


def test_only_what_can_matter_is_offered():
    stepper = four()
    stepper.battle.set_reach("Pikes", "Axes", within=False)
    use(stepper, "More options")
    row = select(stepper, ".emc-order")[0]
    assert [option.text for option in row.select("[data-key=target] option")] == ["Wolves"]
    keys = {field["data-key"] for field in row.select(".emc-unfolded [data-key]")}
    assert "dice" in keys
    assert keys.isdisjoint({"hull", "strike_guardian", "allow", "ranged"})


def test_a_free_attack_can_be_defended():
    stepper = four(first_ticks=(0, 3, 3, 3), solos=[mc.Solo(name="Fern", side="Wyld", first_tick=5)])
    use(stepper, "Target", "Axes")
    screen_of(stepper).job.join()
    assert "free attack on Fern" in text(stepper, ".emc-odds")
    assert "Fern defends…" in text(stepper, ".emc-order")


def test_a_card_counts_the_wounds_of_its_leaders():
    stepper = four()
    stepper.battle.edit("Axes", leader_wounds=3)
    use(stepper, "Card of Axes")
    assert "Leaders' wounds: 3 of 7" in text(stepper, ".emc-card-body")


def test_in_a_crowd_a_row_is_one_sentence_until_it_is_opened():
    units = [mc.Unit(name=f"{side} {n}", side=side, magnitude=2, first_tick=0) for side in "AB" for n in range(3)]
    stepper = mc.BattleStepper(mc.Scenario(units=units))
    assert [row.text.split()[0] for row in select(stepper, ".emc-summary")] == ["Attack"] * 6
    use(stepper, "Change the order of B 1")
    use(stepper, "Order for B 1", "Guard")
    assert stepper.battle.plan.actions == (("B 1", mc.Guard()),)


def test_the_result_shows_even_with_an_order_outstanding():
    stepper = four()
    use(stepper, "Stunt 1")
    stepper.battle.concede("Wyld")
    assert stepper.battle.result in text(stepper, ".emc-result")


@pytest.mark.parametrize("call", [("rule", "magnitude"), ("defend", "Axes"), ("edit", "Axes"), ("card", "Axes")])
def test_opening_anything_pauses_play(call):
    stepper = four()
    screen = screen_of(stepper)
    use(stepper, "Play")
    [beat] = select(stepper, "[data-after]")
    send(screen._sides.widget, *call)
    opened = text(stepper, "dialog, .emc-card-body")
    send(screen._status, *json.loads(beat["data-do"]))
    assert (stepper.battle.tick, select(stepper, "[data-after]")) == (0, [])
    assert text(stepper, "dialog, .emc-card-body") == opened != ""


def test_the_story_folds_chores_and_an_arrival_hides_nothing():
    stepper = four(first_ticks=(0, 0, 9, 9), solos=[mc.Solo(name="Late", side="Wyld", arrives=2)])
    use(stepper, "Order for Bows", "Guard")
    use(stepper, "Step")
    use(stepper, "Step")
    arrival, attack, *_ = select(stepper, ".emc-tick")
    assert "Late" in arrival.text
    assert "Pikes attacks" in attack.text
    assert [line.text for line in attack.select(".emc-chores .emc-event")] == ["Bows stands on guard."]


def test_a_line_of_the_story_opens_to_its_dice():
    stepper = four()
    use(stepper, "Step")
    send(screen_of(stepper)._story.widget, *json.loads(select(stepper, ".emc-event > summary")[0]["data-do"]))
    assert "Pikes rolls" in text(stepper, ".emc-event .emc-roll")


def test_who_is_winning_changes_on_the_tick_that_the_log_gives():
    stepper = four(first_ticks=(2, 9, 9, 9))
    stepper.battle.edit("Pikes", might=9)
    stepper.battle.run(max_ticks=3)
    assert mc.log(stepper.battle).query("kind == 'damage'").tick.tolist() == [2]
    use(stepper, "Who is winning")
    screen_of(stepper).job.join()
    assert screen_of(stepper).centre.winning.chart.figure["data"][0]["x"][-1] == 2


def test_views_of_one_battle_share_their_drawing_and_one_forecast(monkeypatch):
    battle, real, asked = four().battle, forecast.chances, []
    steppers, bench = [mc.BattleStepper(battle) for _ in range(10)], mc.Workbench(battle)
    screens = {screen_of(view) for view in (*steppers, bench)}
    assert len(screens) == 2
    monkeypatch.setattr(forecast, "chances", lambda state, cancel: asked.append(state.tick) or real(state))
    battle.step()
    for screen in screens:
        screen.job.join()
        assert "Realm" in text(screen, ".emc-chances")
    assert asked.count(1) == 1


def test_a_stepper_given_another_battle_leaves_its_fellows_alone():
    first = four()
    second = mc.BattleStepper(first.battle)
    second.battle = marching().battle
    use(first, "Step")
    assert (text(first, ".emc-status")[:6], text(second, ".emc-status")[:6]) == ("Tick 1", "Tick 0")


def test_a_streamlined_unit_shows_no_dv_penalty_under_any_clock():
    stepper = four()
    use(stepper, "Step")
    for clock in ("Wheel", "Strip", "Grid"):
        use(stepper, clock)
        assert "−1" not in text(stepper, ".emc-clock, .emc-strip, .emc-unit")


def test_a_turn_that_is_chosen_and_then_typed_is_one_turn_that_the_log_gives():
    stepper = marching()
    use(stepper, "Order for Lancers", "Turn")
    use(stepper, "Facing", "38")
    assert given(stepper) == [mc.Turn(38)]
    use(stepper, "Step")
    assert stepper.battle["Lancers"].facing == 38
    assert "face 38°" in text(stepper, ".emc-tick")


def test_who_is_winning_accounts_for_the_battles_that_nobody_wins():
    waiting = [mc.Unit(name=side, side=side, magnitude=2, tactic="hold") for side in ("Red", "Blue")]
    stepper = mc.BattleStepper(mc.Battle(mc.Scenario(units=waiting), seed=1))
    screen_of(stepper).job.join()
    assert text(stepper, ".emc-chances") == "Who is winning: Red 0% · Blue 0% · nobody 100%"


def test_a_players_hero_is_not_walked_off_unseen_before_her_first_turn():
    solos = [
        mc.Solo(name="Lark", side="Circle", player="Ana", position=(0, 0), first_tick=5),
        mc.Solo(name="Hound", side="Circle", position=(0, 5), first_tick=5),
        mc.Solo(name="Ox", side="Realm", tactic="hold", position=(90, 0), first_tick=0),
    ]
    stepper = mc.BattleStepper(mc.Battle(mc.Scenario(rules="personal", solos=solos), seed=1))
    assert [row["aria-label"] for row in select(stepper, ".emc-order")] == ["Orders of Ox", "Orders of Lark"]
    assert "heading for Ox" in text(stepper, "[aria-label='Orders of Lark']")
    use(stepper, "Order for Lark", "Move")
    use(stepper, "To", "stay here")
    assert text(stepper, "[aria-label=To] [selected]") == "stay here"
    stepper.battle.run(max_ticks=5)
    assert stepper.battle.state["Lark"].position == (0, 0)


def test_the_players_go_on_to_the_next_fight_even_after_a_defeat():
    solos = [mc.Solo(name="Lark", side="Circle", player="Ana"), mc.Solo(name="Ox", side="Realm")]
    battle = mc.Battle(mc.Scenario(rules="personal", solos=solos, goals=[mc.Goal(side="Realm", hold_until=1)]), seed=1)
    battle.run()
    stepper = mc.BattleStepper(battle)
    use(stepper, "Keep the survivors for the next fight")
    assert battle.winner == "Realm"
    assert {"Circle", "Realm"} <= {box.parent.text.strip() for box in select(stepper, "dialog input[checked]")}


def test_keeping_the_survivors_says_which_goals_and_conditions_go():
    solos = [mc.Solo(name=name, side="Circle") for name in ("Lark", "Wren")] + [mc.Solo(name="Ox", side="Realm")]
    goals = [mc.Goal(side="Realm", defeat=["Wren"]), mc.Goal(side="Circle", hold_until=9)]
    curse = mc.Condition(name="Curse", dice=-1, units=["Wren"])
    battle = mc.Battle(mc.Scenario(rules="personal", solos=solos, goals=goals, conditions=[curse]), seed=1)
    battle.damage("Wren", 30)
    battle.run()
    use(stepper := mc.BattleStepper(battle), "Keep the survivors for the next fight")
    shown = text(stepper, "dialog")
    assert "The goal of Realm, to defeat Wren, is dropped." in shown and "Curse is dropped" in shown
    assert "goal of Circle" not in shown


def test_a_hero_who_joins_a_unit_has_no_heading_of_her_own():
    units = [mc.Unit(name="Pikes", side="Town", magnitude=3, position=(0, 0), first_tick=9)]
    units.append(mc.Unit(name="Horde", side="Wild", magnitude=3, position=(5000, 0), first_tick=9))
    lark = mc.Solo(name="Lark", side="Town", position=(5, 0), first_tick=0)
    stepper = mc.BattleStepper(mc.Battle(mc.Scenario(rules="standard", units=units, solos=[lark]), seed=1))
    assert "heading for Horde" in text(stepper, "[aria-label='Orders of Lark']")
    stepper.battle.order("Lark", mc.JoinUnit("Pikes"))
    assert "heading" not in text(stepper, "[aria-label='Orders of Lark']")


def test_a_hero_who_leaves_a_unit_to_attack_is_moving_to_strike():
    pikes = mc.Unit(name="Pikes", side="Town", magnitude=3, position=(0, 0), first_tick=0, characters=[{"name": "Tal"}])
    horde = mc.Unit(name="Horde", side="Wild", magnitude=2, position=(128, 0), first_tick=9)
    stepper = mc.BattleStepper(battle := mc.Battle(mc.Scenario(rules="standard", units=[pikes, horde]), seed=1))
    battle.set_orders("Tal", [mc.LeaveUnit(), mc.Attack("Horde")])
    assert "moving 104 yards to strike" in text(stepper, "[aria-label='Orders of Tal']")  # to 0.8 of 10 + 20 yards


def test_a_called_shot_is_named_and_does_not_follow_the_attack_to_a_solo():
    stepper = four("standard", solos=[mc.Solo(name="Marten", side="Wyld", first_tick=9)])
    shot = mc.Attack("Axes", called_shot=True)
    assert describe(shot) == "Attack Axes (called shot)"
    stepper.battle.order("Pikes", shot)
    use(stepper, "Target", "Marten", within="[aria-label='Orders of Pikes']")
    assert given(stepper) == [mc.Attack("Marten")]


def test_a_gate_is_offered_no_defence():
    battle = mc.Battle(mc.example("siege"), seed=3, manual={"Horde"}, manual_kinds={"attack"})
    while not (battle.pending and battle.pending.target == "Gate"):
        battle.answer() if battle.pending else battle.step()
    assert "defends" not in text(mc.BattleStepper(battle), ".emc-pending")


def test_a_side_that_has_broken_neither_acts_nor_fights_anywhere_on_the_screen():
    keys = {"magnitude": 4, "first_tick": 0}
    red, blue = (mc.Unit(name=name, side=name, position=(x, 0), **keys) for name, x in (("Red", 0), ("Blue", 5)))
    battle = mc.Battle(mc.Scenario(rules="standard", units=[red, blue], break_at={"Blue": 0.5}), seed=1)
    battle.step()
    stepper = mc.BattleStepper(battle)
    use(stepper, "Card of Red")
    assert "Engaged with Blue" in text(stepper, ".emc-unit")
    battle.edit("Blue", magnitude=1, next_tick=battle.tick)
    assert "Engaged" not in text(stepper, ".emc-unit")
    assert "quit the field" in text(stepper, ".emc-unit[aria-label=Blue]")
    assert not select(stepper, ".emc-due[aria-label=Blue], .emc-piece.emc-due[data-key=Blue]")


@pytest.mark.parametrize("levels", [0, 1])
def test_a_row_says_when_a_spell_deals_no_damage(levels):
    stepper = four("standard", solos=[mc.Solo(name="Marten", side="Wyld", first_tick=0)])
    stepper.battle.order("Marten", mc.Sorcery("Dazzle", target="Pikes", levels=levels))
    assert ("no damage" in text(stepper, "[aria-label='Orders of Marten']")) == (not levels)
