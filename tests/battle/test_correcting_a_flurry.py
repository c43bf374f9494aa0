"""A typed damage roll stays with its own attack when an earlier one is corrected."""

import pytest

import exalted_mc as mc


def flurry(*typed):
    """Against DV 2 and then DV 1, so that 5 successes and then 4 give equal pools of damage."""
    sword = mc.Weapon(name="Sword", rate=2, damage=6)
    solos = [
        mc.Solo(name="Ketu", side="Town", first_tick=0, dexterity=5, melee=5, weapons=[sword]),
        mc.Solo(name="Ox", side="Wild", first_tick=9, dodge_dv=2, parry_dv=0, health_levels=30),
    ]
    battle = mc.Battle(mc.Scenario(rules="personal", solos=solos), seed=1, manual=True)
    battle.order("Ketu", mc.Flurry(mc.Attack("Ox"), mc.Attack("Ox")))
    battle.step()
    for successes in typed:
        battle.answer(successes)
    return battle


@pytest.mark.parametrize("first", [5, 8])
def test_a_hit_corrected_to_a_miss_takes_only_its_own_damage_away(first):
    battle = flurry(first, 1, 4, 5)
    assert battle["Ox"].health == 30 - 1 - 5
    battle.correct("Ketu", "attack", 1)
    assert (battle.pending, battle["Ox"].health) == (None, 30 - 5)


def test_a_miss_corrected_to_a_hit_asks_for_its_own_damage():
    battle = flurry(1, 4, 5)
    battle.correct("Ketu", "attack", 5)
    assert [made.roll.kind for made in battle.latest_rolls()] == ["attack"]
    battle.answer(2)
    assert (battle.pending, battle["Ox"].health) == (None, 30 - 2 - 5)


def test_one_damage_roll_is_corrected_or_rolled_again_alone():
    battle = flurry(5, 1, 4, 5)
    battle.correct("Ketu", "damage", 3, nth=2)
    assert battle["Ox"].health == 30 - 1 - 3
    battle.reroll("Ketu", "damage", nth=1)
    battle.answer(2)
    assert (battle.pending, battle["Ox"].health) == (None, 30 - 2 - 3)
