"""The latest rolls of a battle, and changing one of them while keeping all that has been done since."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from exalted_mc.battle import tasks
from exalted_mc.battle.dice import Answer, DiceSource, RollKey
from exalted_mc.battle.history import Entry, Frame, Replay, Task
from exalted_mc.engine.dice import Result, Roll
from exalted_mc.engine.orders import NO_PLAN

FEW_TICKS = 12


class MadeRoll(NamedTuple):
    roll: Roll
    result: Result
    nth: int  # among the rolls of this kind by this combatant, from 1
    key: RollKey
    before: Frame  # the battle before the task that made it, with all that came after the task
    task: Task  # with an answer for each of its rolls, so that none is asked for again

    @property
    def typed(self) -> bool:
        return not self.result.faces

    @property
    def tick(self) -> int:
        return self.before.entry.state.tick


def pending_rolls(frame: Frame, source: DiceSource) -> list[MadeRoll]:
    """The rolls made so far for the task that is waiting."""
    return _rolls_of(frame, frame.task, source) if frame.task else []


def resolved_rolls(frame: Frame, source: DiceSource) -> list[MadeRoll]:
    """The rolls of the latest tick that had any, and of all since. A later roll hides an earlier one of its kind."""
    found: list[MadeRoll] = []
    program = source._replace(manual=False)  # whatever was typed is in the task already
    for before, task in _recent_tasks(frame):
        hidden = {(made.roll.unit, made.roll.kind) for made in found}
        found[:0] = [
            made for made in _rolls_of(before, task, program) if (made.roll.unit, made.roll.kind) not in hidden
        ]
    return found


def with_damage_following(made: MadeRoll, changed: Task, source: DiceSource) -> Task:
    """Keep each damage roll of a flurry with its own attack, though a changed roll turns a hit to a miss or back.

    Damage rolls are numbered among themselves, so the later ones change their keys.
    """
    program = source._replace(manual=False)
    before = tasks.rolls_made(made.before, made.task, program)
    repeated = {(key.unit, key.target) for key, _, _ in before if key.kind == "attack" and key.nth > 1}
    moving = [
        each for each in changed.answers if each.key.kind == "damage" and (each.key.unit, each.key.target) in repeated
    ]
    others = [each for each in changed.answers if each not in moving]
    attack_of = {damage: attack for attack, damage in _damage_keys(before).items()}
    task = changed._replace(answers=tuple(others))
    for _ in moving:  # a kill ends a flurry, so each roll that is put back may bring on another attack
        now = _damage_keys(tasks.rolls_made(made.before, task, program))
        moved = [
            each._replace(key=now[attack_of[each.key]]._replace(rerolls=each.key.rerolls))
            for each in moving
            if attack_of.get(each.key) in now
        ]
        if task.answers == (*others, *moved):
            break
        task = changed._replace(answers=(*others, *moved))
    return task


def _damage_keys(made: list[tuple[RollKey, Roll, Result]]) -> dict[RollKey, RollKey]:
    """The damage roll of each attack that has one."""
    pairs = pairwise(key for key, _, _ in made)
    return {
        attack._replace(rerolls=0): damage
        for attack, damage in pairs
        if (attack.kind, damage.kind, attack.unit) == ("attack", "damage", damage.unit)
    }


def _recent_tasks(frame: Frame) -> Iterator[tuple[Frame, Task]]:
    """Each task whose rolls may still be changed, the newest first, with the frame before it."""
    since = (Replay(frame.plan, frame.task, _due(frame.entry)), *frame.replays)
    typed = _latest_typed(frame.entry)
    in_latest_tick = True
    for entry in frame.entry.back():
        if not entry.parent or not (in_latest_tick or typed):
            return
        kinds = {roll.kind for event in entry.events for roll, _ in event.rolls if roll.dice}
        if kinds and (in_latest_tick or entry is typed):
            yield Frame(entry.parent, entry.plan, replays=since), entry.task
        if entry.task.verb == "tick" and kinds - {"join"}:  # a latecomer's roll does not hide the tick before it
            in_latest_tick = False
        if entry is typed:
            typed = None
        since = (Replay(entry.plan, entry.task, _due(entry.parent)), *since)


def _latest_typed(latest: Entry) -> Entry | None:
    """The latest task with real dice, if tactics alone have played on from it for no more than a few ticks."""
    for entry in latest.back():
        if any(answer.successes is not None for answer in entry.task.answers):
            return entry
        if (entry.task.verb == "tick" and entry.plan != NO_PLAN) or entry.state.tick < latest.state.tick - FEW_TICKS:
            break
    return None


def _due(entry: Entry) -> tuple[str, ...]:
    return tuple(one.name for one in entry.state.ready)


def _rolls_of(before: Frame, task: Task, source: DiceSource) -> list[MadeRoll]:
    made = tasks.rolls_made(before, task, source)
    by_program = tuple(Answer(key, roll.dice, None) for key, roll, result in made if result.faces)
    latest = {(answer.key, answer.dice): answer for answer in (*task.answers, *by_program)}
    settled = task._replace(answers=tuple(latest.values()))
    counts, found = Counter[tuple[str, str]](), []
    for key, roll, result in made:
        counts[roll.unit, roll.kind] += 1
        found.append(MadeRoll(roll, result, counts[roll.unit, roll.kind], key, before, settled))
    return found
