"""The corners in which two rules meet."""

import pytest

import exalted_mc as mc
from exalted_mc.engine.orders import parse_order
from tests.rules.kit import (
    BOW,
    IDLE,
    SWORD,
    act,
    answer,
    cautions,
    crowd,
    crowds,
    forbid,
    hurt,
    latest,
    led,
    peek,
    person,
    personal,
    refused,
    size,
    solo,
    standard,
    streamlined,
    tick,
    told,
    unit,
    until,
)

STRIKE = mc.Attack("Blue")
BALLISTA = mc.Weapon(name="Ballista", ability="archery", accuracy=5, range=300, tags=["artillery"])


def test_orders_are_written_by_position_and_read_back_from_plain_data():
    order = mc.Flurry(mc.Coordinate("Blue", ["a", "b"], stunt=1), mc.Attack("Blue"))
    assert parse_order(order.plain()) == order and mc.Signal("a", "hold").tactic == "hold"
    for make in (lambda: mc.Attack("Blue", True), lambda: mc.Flurry(["attack", "attack"]), mc.Flurry):
        with pytest.raises(mc.ExaltedError):
            make()


def test_those_in_a_unit_that_has_not_arrived_are_not_there_either():
    late = [led(f"{side} late", arrives=4) for side in ("Red", "Blue")]
    battle = standard(solo("Red"), *late)
    assert battle["Red late"].next_tick == 4
    for order in (mc.DefendOther("Red late captain"), mc.Attack("Blue late captain")):
        forbid(battle, "Red", order, "does not arrive")
    hurt(battle, "Red", 1)
    battle.withdraw("Blue late captain")
    forbid(battle, "Red", mc.Attack("Blue late captain"), "out of the battle")
    forbid(battle, "Red late captain", mc.LeaveUnit(), "does not arrive")


def test_bystanders_who_arrive_or_are_added_do_not_roll():
    battle = personal(solo("Red"), solo("Blue", bystander=True, arrives=1, first_tick=None))
    tick(battle)
    battle.add(solo("Blue 2", bystander=True, first_tick=None))
    assert (battle.pending, battle["Blue"].status, battle.over) == (None, "standing by", False)
    battle.edit("Blue", bystander=True)
    battle.add(solo("Blue 3", first_tick=None))
    answer(battle, join=0)
    assert (battle["Blue"].status, battle["Blue 3"].next_tick) == ("standing by", 1)  # nobody rolled a reaction count


def test_a_bystander_joins_by_moving_but_not_by_a_reflexive_charm():
    blur = mc.Charm(name="Blur", type="reflexive", dv=1)
    battle = personal(solo("Red", bystander=True, charms=[blur], **IDLE))
    act(battle, "Red", mc.UseCharm("Blur"))
    assert battle["Red"].status == "standing by"
    act(battle, "Red", mc.Move())
    assert battle["Red"].status == "fighting"


def test_one_who_stands_by_may_join_a_unit_at_any_time():
    battle = streamlined(unit("Red", 1, commander=person("Ash")), unit("Red 2"))
    tick(battle)
    hurt(battle, "Red", 1)
    act(battle, "Ash", mc.JoinUnit("Red 2"))
    assert battle["Ash"].host == "Red 2"


def test_joining_a_unit_needs_contact_freedom_and_a_slot():
    full = led("Red", 1, characters=[person("Elm"), person("Oak")])
    battle = standard(full, led("Red far"), solo("Red Ash"), solo("Blue"))
    battle.set_reach("Red Ash", "Red far", within=False)
    forbid(battle, "Red Ash", mc.JoinUnit("Red far"), "out of reach")
    forbid(battle, "Red Ash", mc.JoinUnit("Red", role="commander"), "no free slot")
    battle.order("Elm", mc.JoinUnit("Red", role="relay"))
    act(battle, "Blue", mc.Attack("Red Ash"), attack=0)
    assert [one.role for one in battle["Red"].sheet.characters] == [None, "relay"]
    until(battle, 3)
    forbid(battle, "Red Ash", mc.JoinUnit("Red"), "Disengage first")


def test_the_last_slot_can_be_filled():
    battle = standard(unit("Red", 1, characters=[person()]), led("Red 2", 1, relays=1), solo("Red Ash"))
    battle.order("Red Ash", mc.JoinUnit("Red", role="hero"))
    act(battle, "Red 2", mc.Rally(restore="relay"), rally=1)
    assert (battle["Red Ash"].host, battle["Red 2"].sheet.relays) == ("Red", 2)


def test_one_who_joins_a_unit_as_she_is_attacked_is_hit_but_not_engaged():
    battle = standard(led("Red"), led("Blue army"), solo("Blue"), envelop=True)
    battle.order("Blue", mc.JoinUnit("Blue army"))
    act(battle, "Red", STRIKE, attack=3, damage=1)
    assert (battle["Blue"].health, battle["Red"].engaged) == (6, ())


def test_a_commander_takes_her_health_track_with_her():
    battle = standard(led("Red", captain={"health_levels": 12}))
    hurt(battle, "Red", 9)
    act(battle, "Red captain", mc.LeaveUnit())
    assert size(battle, "Red") == (3, 1)


def test_a_streamlined_unit_passes_to_its_officer_and_not_to_a_hero():
    battle = streamlined(unit("Red", morale="perfect", commander=person("Ash"), characters=[person("Elm")]))
    hurt(battle, "Ash", 7)
    assert (battle["Red"].sheet.commander, "Morale check" in battle["Red"].numbers) == (None, False)


def test_a_streamlined_unit_has_no_front_no_ammunition_and_no_lapse_of_attention():
    blue = unit("Blue", drill=5, position=(0, 30), facing=0, ranged_attack=0, ammunition=0)
    battle = streamlined(unit("Red", position=(0, 0), facing=180), blue)
    assert peek(battle, "Blue", mc.Attack("Red", ranged=True)).target == "Red"
    act(battle, "Blue", mc.Action("Pray", focused=True))
    assert peek(battle, "Red", STRIKE).difficulty == 4


def test_a_flurry_goes_on_against_a_unit():
    battle = standard(led("Red"), led("Blue", morale="perfect"))
    act(battle, "Red", mc.Flurry(STRIKE, STRIKE), attack=[5, 5], damage=[7, 1])
    assert size(battle, "Blue") == (2, 6)


def test_a_unit_has_bows_whatever_its_commander_carries_until_it_is_engaged():
    battle = standard(
        led("Red", captain={"weapons": [SWORD]}, ranged_attack=0, tactic="attack", first_tick=1), led("Blue")
    )
    assert battle["Red"].numbers["Shot damage"] == 3 + 2
    act(battle, "Blue", mc.Attack("Red"), attack=0)
    assert tick(battle, attack=0)["attack"].dice == 7


def test_artillery_needs_no_ammunition_and_is_no_close_weapon():
    ram = BALLISTA.replace(range=None, defense=9)
    ship = led("Red", captain={"weapons": [ram, SWORD]}, weapons=[BALLISTA], ammunition=0)
    battle = standard(ship, solo("Red gunner", weapons=[BALLISTA]), led("Blue", hull={}))
    battle.order("Red", mc.Attack("Blue", weapon="Ballista"))
    assert [roll.dice for roll in act(battle, "Red gunner", STRIKE, attack=[0, 0])["attack"]] == [11, 11]
    assert (battle["Red gunner"].ammunition, battle["Red"].numbers["DV"]) == (4, 3)


def test_a_ship_closes_to_the_range_of_its_artillery():
    red = unit("Red", position=(0, 400), weapons=[BALLISTA], tactic="attack", drill=1, **IDLE)
    battle = streamlined(red, unit("Blue", position=(0, 0), hull={}))
    until(battle, 2)
    assert battle["Red"].position == (0, 285)


def test_a_hidden_unit_that_attacks_is_a_hazard_and_the_unexpected_needs_no_stealth():
    battle = streamlined(unit("Red", hidden=True), unit("Blue"), solo("Blue Ash"), solo("Blue gone"))
    battle.withdraw("Blue gone")
    rolls = act(battle, "Red", STRIKE.replace(unexpected=True), attack=[0, 0], stealth=0, awareness=1)
    assert (rolls["stealth"].target, [roll.target for roll in rolls["attack"]]) == ("Blue Ash", ["Blue", "Blue Ash"])


def test_a_simple_charm_with_extra_attacks():
    charms = [mc.Charm(name="Rain", type="simple", extra_attacks=1), mc.Charm(name="Storm", type="extra_action")]
    battle = personal(solo("Red", charms=charms, combos=[["Rain", "Storm"]]), solo("Blue"))
    forbid(battle, "Red", mc.UseCharm("Rain", target="Blue", charms="Storm"), "only one simple or extra action")
    act(battle, "Red", mc.UseCharm("Rain", target="Blue"), attack=[0, 0])
    assert battle["Red"].numbers["DV"] == 3


def test_a_combo_has_one_extra_action_charm_at_a_time():
    charms = [mc.Charm(name=name, type="extra_action") for name in ("Rain", "Storm")]
    battle = personal(solo("Red", charms=charms, combos=[["Rain", "Storm"]]), solo("Blue"))
    forbid(battle, "Red", STRIKE.replace(charms=["Rain", "Storm"]), "only one simple or extra action")


def test_aborting_a_guard_is_a_new_action_for_charms_and_free_ones_add_up():
    charms = [mc.Charm(name=name, type="reflexive", dice=dice) for name, dice in (("Keen", 1), ("Quick", 2))]
    battle = streamlined(
        unit("Red", commander=person(charms=charms), characters=[person(charms=[charms[0].replace(name="Horn")])]),
        unit("Blue"),
    )
    act(battle, "Red", mc.UseCharm("Keen"))
    battle.order("Red", STRIKE)
    for name in ("Quick", "Quick", "Horn"):
        battle.order("Red", mc.UseCharm(name))
    assert tick(battle, attack=0)["attack"].dice == 9 + 2 + 1


def test_a_window_closes_when_its_commander_falls():
    battle = personal(solo("Red"), solo("Red 2", tactic="attack", first_tick=2), solo("Red 3"), solo("Blue"))
    order = mc.Coordinate("Blue", ["Red 2", "Red 3"])
    act(battle, "Red", order, coordinate=0)
    until(battle, 2)
    assert tick(battle, attack=0)["attack"].unit == "Red 2"  # it does not wait on a failure
    until(battle, 5)
    act(battle, "Red", order, coordinate=2)
    until(battle, 10)
    hurt(battle, "Red", 7)
    assert peek(battle, "Red 3", STRIKE).difficulty == 4


def test_a_member_in_mid_action_misses_the_window_and_the_fallen_are_not_counted():
    members = solo("Red 2", tactic="attack", first_tick=9), solo("Red 3"), solo("Red 4"), solo("Red 5")
    battle = personal(solo("Red", tactic="coordinate"), *members, solo("Blue"))
    battle.withdraw("Red 4")
    battle.withdraw("Red 5")
    assert tick(battle, coordinate=3)["coordinate"].difficulty == 1
    until(battle, 5)
    assert tick(battle, attack=0)["attack"].unit == "Red"


def test_a_guardian_must_stay_close():
    battle = personal(
        solo("Red", position=(0, 0)), solo("Blue", position=(0, 1)), solo("Blue 2", position=(0, 3), dexterity=2)
    )
    assert peek(battle, "Red", STRIKE.replace(strike_guardian=True)).target == "Blue"
    act(battle, "Blue 2", mc.DefendOther("Blue"))
    assert peek(battle, "Red", STRIKE).difficulty == 4 + 2
    battle.edit("Blue 2", dexterity=1)
    assert peek(battle, "Red", STRIKE).difficulty == 4


def test_in_a_mass_battle_a_guardian_need_only_be_in_contact_with_a_person():
    battle = standard(solo("Red", position=(0, 0)), solo("Red 2", position=(0, 20)), led("Red army"))
    battle.order("Red", mc.DefendOther("Red 2"))
    forbid(battle, "Red", mc.DefendOther("Red army"), "another person")
    forbid(battle, "Red", mc.Move(mode="fly"), "no flight")
    forbid(battle, "Red", mc.Sorcery(damage=3), "needs a target")
    forbid(battle, "Red army", mc.Jump(), "give a unit no such")


def test_the_engaged_stay_in_contact_as_they_shrink():
    battle = standard(led("Red", position=(0, 0)), led("Blue", position=(0, 50)), led("Blue 2", position=(0, 51)))
    act(battle, "Red", STRIKE, attack=0)
    hurt(battle, "Red", 7, morale=1)
    assert peek(battle, "Blue", mc.Attack("Red")).target == "Red"
    forbid(battle, "Blue 2", mc.Attack("Red"), "not in contact")


def test_those_off_the_map_or_on_one_spot_are_in_reach_and_never_behind():
    battle = standard(led("Red", position=(0, 0), facing=180), led("Blue"), led("Blue 2", position=(0, 0), facing=180))
    pairs = ("Red", "Blue"), ("Blue", "Red"), ("Red", "Blue 2")
    assert [peek(battle, name, mc.Attack(target)).difficulty for name, target in pairs] == [4, 4, 4]


def test_a_hold_ends_when_the_holder_disengages_or_is_put_out_of_reach():
    battle = standard(led("Red", 4), solo("Blue"), envelop=True)
    act(battle, "Red", mc.Envelop("Blue"), attack=4)
    until(battle, 4)
    assert act(battle, "Red", mc.Disengage(), disengage=3)["disengage"].difficulty == 3
    battle.order("Blue", mc.Move())
    battle.undo()
    battle.undo()
    battle.set_reach("Red", "Blue", within=False)
    act(battle, "Blue", mc.Move())
    assert (battle["Red"].numbers["DV"], cautions(battle, "Blue")) == (4, "")


@pytest.mark.parametrize(
    "order", [mc.Turn(180), mc.ChangeFormation("close"), mc.Rally(restore="endurance"), mc.Merge("Red 2")], ids=repr
)
def test_the_order_of_a_unit_destroyed_on_that_tick_is_void(order):
    battle = standard(led("Red", 1), led("Red 2", 1), solo("Blue"))
    battle.edit("Red", endurance=1)
    battle.order("Blue", mc.Sorcery(target="Red", levels=7))
    rolls = {"rally": 5} if isinstance(order, mc.Rally) else {"command": [5] * (1 + isinstance(order, mc.Merge))}
    act(battle, "Red", order, **rolls)
    assert told(battle, "void") == ["The order to Red is void. Red is out of the battle (destroyed)."]


def test_two_rallies_on_one_crowd():
    battle = standard(led("Red 1", 2), led("Red 2", 2), crowd("Red mob", 20))
    for name in ("Red 1", "Red 2"):
        hurt(battle, name, 7, morale=1)
        battle.order(name, mc.Rally())
    tick(battle, rally=[1, 1])
    assert (size(battle, "Red 1"), size(battle, "Red 2"), crowds(battle)) == ((2, 7), (1, 7), {})
    assert "By then there is no crowd" in told(battle, "void")[0]


def test_a_rally_draws_nobody_to_ranks_that_are_full_already():
    battle = streamlined(unit("Red", 1, troops=40), crowd("Red mob", 3))
    act(battle, "Red", mc.Rally(), rally=4)
    assert (battle["Red"].magnitude, battle["Red"].troops, crowds(battle)) == (2, 40, {"Red mob": 3})


def test_automatic_successes_make_a_rally_worth_trying():
    voice = mc.Charm(name="Voice", type="permanent", successes=1, applies_to="rally")
    battle = streamlined(unit("Red", 1, tactic="rally", commander=person(charms=[voice])), crowd("Red mob", 90))
    assert tick(battle, rally=0)["rally"].dice == 6


def test_halves_stand_side_by_side_and_only_they_inherit_what_is_out_of_reach():
    battle = streamlined(unit("Red", 5, position=(3, 4)), unit("Red 2"), unit("Blue"), unit("Blue 2"))
    battle.set_reach("Red", "Blue", within=False)
    battle.set_reach("Red 2", "Blue 2", within=False)
    hurt(battle, "Red", 1)
    forbid(battle, "Red", mc.Split(health=(1, 5)), "from 1 to 4")
    act(battle, "Red", mc.Split("Wing"))
    forbid(battle, "Blue", mc.Attack("Wing"), "out of reach")
    assert (battle["Wing"].position, peek(battle, "Blue 2", mc.Attack("Wing")).target) == ((13, 4), "Wing")


def test_a_merged_unit_is_pinned_if_its_partner_was_and_may_lack_the_drill_for_its_formation():
    battle = standard(led("Red", formation="close", relays=3), led("Red 2", drill=0, might=4, first_tick=2))
    battle.edit("Red 2", pinned=True)
    act(battle, "Red", mc.Merge("Red 2"), command=[1, 3])
    forbid(battle, "Red", mc.Move(), "has routed")
    assert (battle["Red"].formation, battle["Red"].sheet.might, battle["Red"].sheet.relays) == ("relaxed", 2, None)
    assert battle.to_scenario().units[0].formation == "relaxed"
    battle.edit("Red", shield=1)  # an edit is not refused for a fault that it did not cause


def test_stored_units_stay_with_their_host_and_go_on_to_the_next_fight():
    battle = streamlined(unit("Red 1", 1), unit("Red 2", 2, formation="close"), unit("Red 3", 4), unit("Red 4", 1))
    act(battle, "Red 2", mc.Merge("Red 1"))
    until(battle, 3)
    forbid(battle, "Red 1", mc.Merge("Red 4"), "only merge with its host")
    act(battle, "Red 3", mc.Merge("Red 2"))
    assert (battle["Red 1"].host, battle["Red 2"].host) == ("Red 3", "Red 3")
    assert [one.formation for one in battle.to_scenario().units] == [None, "close", None, None]
    battle.edit("Red 2", magnitude=4)
    battle.edit("Red 1", magnitude=3)
    hurt(battle, "Red 3", 4, morale=1)
    assert "Red 2 is now larger than Red 3, and steps out." in latest(battle)


def test_a_crowd_that_shares_a_units_name_is_renamed_for_the_next_fight():
    battle = streamlined(solo("Red"), crowd("Red mob", 100))
    act(battle, "Red", mc.Rally(), rally=1)
    after = battle.to_scenario()
    assert (after.units[0].name, after.crowds[0].name, after.crowds[0].troops) == ("Red mob", "Red mob 2", 95)
    assert after.units[0].commander.role is None


def test_those_who_withdrew_are_survivors_as_they_were():
    battle = standard(led("Red", characters=[person("Elm"), person("Oak")], target="Blue"), led("Blue"))
    hurt(battle, "Red", 7, morale=1)
    battle.withdraw("Oak")
    battle.withdraw("Red")
    battle.edit("Blue", side="Red")
    after = battle.to_scenario()
    red = after.units[0]
    assert (red.magnitude, red.commander.name, len(red.characters), red.target) == (2, "Red captain", 1, None)
    assert [one.name for one in after.solos] == ["Oak"]


def test_more_edits():
    battle = standard(led("Red", troops=130, position=(0, 0), facing=-10), solo("Blue"), solo("Blue 2"))
    battle.edit("Red", magnitude=3, hull={"health_levels": 5}, hull_health=1, ammunition=60)
    red = battle["Red"]
    assert (red.troops, red.hull_health, red.ammunition, red.sheet.facing) == (130, 1, 60, 350)
    battle.edit("Red", magnitude=2)
    battle.add(crowd("Red mob", 500))
    assert peek(battle, "Red", mc.Rally()).kind == "rally"  # it can still win back the Magnitude that it began with
    battle.damage("Red", 1, hull=True)
    with refused(battle, "out of the battle"):
        battle.check_morale("Red")
    battle.edit("Red", magnitude=1)
    hurt(battle, "Blue", 7)
    battle.edit("Blue", health=2)
    assert (battle["Red"].hull_health, battle["Blue"].hull_health, battle["Blue"].health) == (5, 0, 2)
    with refused(battle, "Write the side"):
        battle.add(crowd("red rabble", 5))
    battle.add(crowd("Green mob", 5))
    with refused(battle, "Write the side as 'Green'"):
        battle.edit("Blue", side="green")


def test_a_new_side_of_solos_fights_until_all_are_down():
    battle = streamlined(unit("Red"))
    battle.add(solo("Blue"))
    assert not battle.over


def test_a_move_takes_no_action_and_a_unit_that_keeps_away_obeys_one():
    battle = standard(
        led("Red", position=(0, 0), ranged_attack=0, tactic="keep_away", **IDLE), led("Blue", position=(0, 20))
    )
    act(battle, "Red", mc.Move("Blue"))
    assert (battle["Red"].position, battle["Red"].next_tick) == ((0, 0), 99)


@pytest.mark.parametrize(
    ("keys", "end"), [({"tactic": "keep_away"}, 40), ({"tactic": "attack", "ranged_attack": 0}, 100)]
)
def test_where_a_tactic_stops(keys, end):
    battle = standard(
        led("Red", position=(0, 100), **keys, **IDLE),
        led("Blue", position=(0, 0)),
        led("Blue 2", position=(0, 99), hidden=True),
    )
    tick(battle)
    assert battle["Red"].position == (0, end)


def test_the_inactive_move_again_as_they_recover():
    battle = personal(solo("Red", position=(0, 0)))
    act(battle, "Red", mc.Inactive(ticks=1))
    act(battle, "Red", mc.Move((0, 2)))
    assert battle["Red"].position == (0, 2)


@pytest.mark.parametrize(("yards", "contest"), [(4, [0, 0]), (4.1, [])])
def test_a_blockade_reaches_twice_as_far_as_a_blow(yards, contest):
    battle = personal(solo("Red", position=(0, 0)), solo("Blue", position=(0, yards)))
    act(battle, "Blue", mc.Blockade("Red"))
    act(battle, "Red", mc.Move((9, 0)), athletics=contest)
    assert battle["Red"].position == (0 if contest else 3, 0)


def test_a_unit_moves_sideways_at_full_speed_without_a_turn():
    battle = standard(led("Red", position=(0, 0), facing=0, tactic="attack"), led("Blue", position=(900, 0)))
    tick(battle)
    assert (battle["Red"].position, battle["Red"].facing) == ((140, 0), 90)


@pytest.mark.parametrize(("to", "facing"), [((0, -900), 180), ("Red 2", 225), (None, 135)])
def test_a_tactic_turns_toward_where_it_is_going(to, facing):
    red = led("Red", position=(0, 0), facing=0, tactic="attack", first_tick=1)
    battle = standard(red, led("Red 2", position=(-900, -900)), led("Blue", position=(900, -900)))
    battle.order("Red", mc.Move(to))
    tick(battle)
    battle.order("Red", mc.Move(to))
    tick(battle, command=1)
    assert battle["Red"].facing == pytest.approx(facing, abs=3)


@pytest.mark.parametrize("weapons", [[], [SWORD, BOW.replace(sheathed=True)]])
def test_a_tactic_draws_only_if_it_must(weapons):
    battle = personal(solo("Red", tactic="attack", weapons=weapons, martial_arts=3), solo("Blue"))
    assert tick(battle, attack=0)["attack"].dice == 7


def test_a_streamlined_solo_takes_no_dv_penalty_for_a_rally_and_may_not_overfill_the_battle():
    battle = streamlined(solo("Red"), crowd("Red mob", 9), *(solo(f"Red {n}", **IDLE) for n in range(199)))
    act(battle, "Red", mc.Rally(), rally=1)
    assert (battle["Red"].numbers["DV"], "at most 200" in told(battle, "void")[0]) == (4, True)


def facing_a_commander():
    hero = mc.Solo(name="Red", side="Red", first_tick=0, weapons=[mc.Weapon(name="Sword", rate=2)])
    captain = {"name": "Khan", "dodge_dv": 5}
    unit = mc.Unit(name="Blue", side="Blue", magnitude=2, first_tick=9, commander=captain)
    return mc.Battle(mc.Scenario(rules="standard", units=[unit], solos=[hero]), seed=1)


def test_a_commander_who_is_named_suffers_the_onslaught_on_her_unit():
    battle = facing_a_commander()
    battle.order("Red", mc.Flurry(mc.Attack("Blue"), mc.Attack("Khan")))
    battle.step()
    first, second = mc.log(battle).query("kind == 'attack'").text
    assert ("against DV 5" in first, "against DV 4" in second) == (True, True)


def test_an_aim_at_a_unit_helps_against_its_commander_by_name():
    battle = facing_a_commander()
    plain = mc.attack_odds(battle, "Red", mc.Attack("Khan")).strikes[0].roll.dice
    battle.order("Red", mc.Aim("Blue"))
    battle.step(), battle.step()
    assert mc.attack_odds(battle, "Red", mc.Attack("Khan")).strikes[0].roll.dice == plain + 2
