"""What a row offers first, and how it says where its combatant is going."""

import pytest

import exalted_mc as mc
from tests.rules.kit import SWORD, led, scenario, solo
from tests.widgets.using import text, use

ROW = '[aria-label="Orders of Red"]'


def stepper_of(*units, **keys):
    return mc.BattleStepper(mc.Battle(scenario("standard", *units).replace(**keys), seed=1))


@pytest.mark.parametrize(
    ("to", "said"),
    [
        ((300, 400), "heading 500 yards north-east"),
        ((0, -70), "heading 70 yards south"),
        ((-5, 100), "heading 100 yards north"),
        ((-200, 0), "heading 200 yards west, to Copse"),
    ],
)
def test_a_place_is_given_by_its_distance_and_direction(to, said):
    copse = mc.Condition(name="Copse", kind="woods", area=[[-250, -50], [-150, -50], [-150, 50], [-250, 50]])
    mud = mc.Condition(name="Mud", speed=0)  # so that the whole way is still ahead
    stepper = stepper_of(led("Red", position=(0, 0)), led("Blue", position=(900, 0)), conditions=[copse, mud])
    stepper.battle.order("Red", mc.Move(to))
    stepper.battle.step()
    use(stepper, "Order someone else", "Red")
    assert text(stepper, f"{ROW} .emc-odds small") == said


def test_a_rally_starts_as_one_that_has_something_to_win_back():
    stepper = stepper_of(led("Red"), led("Blue"))
    stepper.battle.edit("Red", endurance=1)
    use(stepper, "Order for Red", "Rally")
    assert stepper.battle.plan.action_of("Red") == mc.Rally(restore="endurance")


def test_a_move_after_disengaging_does_not_start_toward_the_enemy_just_left():
    units = led("Red", position=(0, 0)), led("Blue", position=(10, 0)), led("Red reserve", position=(-300, 0))
    stepper = stepper_of(*units)
    battle = stepper.battle
    battle.order("Red", mc.Attack("Blue"))
    battle.step()
    while "Red" not in battle.ready:
        battle.step()
    use(stepper, "Order for Red", "Disengage")
    use(stepper, "Another order for Red", "Move")
    assert ("Red", mc.Move("Red reserve")) in battle.plan.free


def test_an_order_with_nobody_ticked_says_how_many_it_needs():
    stepper = stepper_of(led("Red"), led("Blue"), led("Red reserve"))
    use(stepper, "Order for Red", "Signal")
    use(stepper, "Red reserve", False, within=f"{ROW} .emc-picks")
    assert "units: needs at least 1." in text(stepper, ROW)


def test_a_unit_that_stands_at_the_gate_is_not_said_to_be_heading_anywhere():
    battle = mc.Battle(mc.example("siege"), seed=1)
    battle.run(max_ticks=4)
    before = battle["Ram Bearers"].position
    row = text(mc.BattleStepper(battle), '[aria-label="Orders of Ram Bearers"]')
    battle.step()
    assert (battle["Ram Bearers"].position, "against DV 0" in row, "heading" in row) == (before, True, False)


def test_an_attack_that_closes_says_how_far_and_names_no_other_destination():
    solos = [solo("Blue", position=(0, 90)), solo("Blue 2", position=(7, 0))]
    battle = mc.Battle(
        scenario("personal", solo("Red", position=(0, 0), tactic="attack", target="Blue", dexterity=5), *solos)
    )
    battle.order("Red", mc.Attack("Blue 2", ranged=False))
    row = text(mc.BattleStepper(battle), ROW)
    battle.step()
    assert battle["Red"].position == (5, 0)  # each reaches 1 yard
    assert ("moving 5 yards to strike" in row, "heading" in row) == (True, False)


def test_a_tactic_that_a_wall_will_stop_says_so():
    wall = {"name": "Wall", "kind": "wall", "area": [(-5, -100_000), (5, -100_000), (5, 100_000), (-5, 100_000)]}
    red = led("Red", position=(-400, 0), tactic="attack")
    stepper = stepper_of(red, led("Blue", position=(400, 0)), conditions=[wall])
    assert "heading for Blue, with no way past Wall" in text(stepper, ROW)


def test_an_enemy_that_only_a_charge_reaches_can_be_attacked_in_a_flurry():
    stepper = stepper_of(led("Red", position=(0, 0), facing=0), led("Blue", position=(0, 250)))
    charge = mc.Flurry(mc.Charge("Blue"), mc.Attack("Blue"))
    use(stepper, "Order for Red", "Flurry")
    assert stepper.battle.plan.action_of("Red") == charge
    use(stepper, "Order for Red part 2", "Action")
    use(stepper, "Order for Red part 2", "Attack")
    assert stepper.battle.plan.action_of("Red") == charge


def test_staying_put_is_not_told_as_a_move():
    stepper = stepper_of(led("Red", position=(0, 0)), led("Blue", position=(0, 900)))
    use(stepper, "Order for Red", "Move")
    use(stepper, "To", "stay here")
    use(stepper, "Step")
    assert "Red stays put." in text(stepper, ".emc-tick")


def test_a_spell_strikes_the_same_enemies_when_one_of_them_becomes_its_main_target():
    stepper = mc.BattleStepper(mc.Battle(scenario("personal", solo("Red"), solo("Blue"), solo("Blue 2"))))
    stepper.battle.order("Red", mc.Sorcery(target="Blue", targets=["Blue 2"], damage=3))
    use(stepper, "Target", "Blue 2", within=ROW)
    assert stepper.battle.plan.action_of("Red") == mc.Sorcery(target="Blue 2", targets=["Blue"], damage=3)


@pytest.mark.parametrize(("yards", "said"), [(900, True), (20, False)])
def test_a_players_row_says_why_it_has_no_attack(yards, said):
    stepper = stepper_of(solo("Red", player="Ana", position=(0, 0), weapons=[SWORD]), led("Blue", position=(0, yards)))
    assert ("No enemy to attack. " in text(stepper, ROW)) == said
