"""A player who reads and works his page as a browser would, with no socket between."""

import json
from functools import lru_cache
from itertools import count

from bs4 import BeautifulSoup

import exalted_mc as mc
from exalted_mc.table.guests import Guest
from tests.widgets.using import label_of

IDS = count()


@lru_cache(maxsize=2048)
def selected(html, selector):
    return BeautifulSoup(html, "html.parser").select(selector)


def duel(*others, rules="personal", fern=None, ogre=None, **options):
    """Fern (Ana's) and Moss (Ben's) against an ogre, all due on tick 0."""
    keys = {"first_tick": 0, "health_levels": 30, "melee": 3, "weapons": [mc.Weapon(name="Sword", speed=4, rate=2)]}
    solos = [
        mc.Solo(name="Fern", side="Town", player="Ana", **keys | (fern or {})),
        mc.Solo(name="Moss", side="Town", player="Ben", **keys),
        mc.Solo(name="Ogre", side="Wild", target="Fern", **keys | (ogre or {})),
    ]
    return mc.Battle(mc.Scenario(rules=rules, solos=[*solos, *others]), **{"seed": 987654321987654} | options)


def settle(table):
    """Wait for the table's thread, and for what that work has asked of it in turn."""
    for _ in range(3):
        table._guests.submit(lambda: None).result()


def wait_for_advice(table):
    settle(table)
    table._play.questions.join()
    settle(table)


def add_slow_odds(table):
    wait_for_advice(table)
    table._guests.submit(table._guests._add_slow_odds).result()


class Player:
    def __init__(self, table, name=None, key=None):
        self.table, self.received, self.closed, self.panels, self.stamp = table, [], None, {}, ""
        link = table.links[name] if name else table.spectator_link
        self.guest = Guest(key or link.partition("#")[2], self._receive, lambda code: setattr(self, "closed", code))
        table._guests.admit(self.guest).result()

    def _receive(self, text):
        self.received.append(text)
        message = json.loads(text)
        self.stamp = message.get("stamp", self.stamp)
        for name, parts in message.get("panels", {}).items():
            had = self.panels.get(name, {})
            self.panels[name] = {key: html or had[key] for key, html in parts}

    def select(self, selector, only=None):
        settle(self.table)
        parts = [(name, html) for name in self.panels if only in (None, name) for html in self.panels[name].values()]
        return [(name, node) for name, html in parts for node in selected(html, selector)]

    def text(self, panel):
        settle(self.table)
        return " ".join(
            BeautifulSoup("".join(self.panels[f"emc-{panel}"].values()), "html.parser").get_text(" ").split()
        )

    def labels(self):
        return [label_of(node) for _, node in self.select("button, input, select")]

    def call_for(self, label, *value):
        for panel, node in self.select("button, input, select"):
            if label_of(node) == label:
                if not node.get("data-do"):
                    node, value = node.find_parent("form"), ({node["name"]: value[0]},)
                return panel, *json.loads(node["data-do"]), *value
        raise AssertionError(f"Nothing is labelled {label!r}, among {self.labels()}.")

    def use(self, label, *value):
        return self.send(*self.call_for(label, *value))

    def send(self, panel, *call, **changed):
        """Give the refusal, if there is one."""
        message = {"id": f"{next(IDS):09}", "panel": panel, "stamp": self.stamp, "call": call} | changed
        self.table._guests.receive(self.guest, json.dumps(message)).result()
        return " ".join(node.text.strip("×\n ") for _, node in self.select("[role=alert]", "emc-overlay"))

    def leave(self):
        self.table._guests.dismiss(self.guest)
        settle(self.table)


def any_value(node, r):
    """What this control might send, after its own words."""
    typed = r.choice(("0", "1", "2", "-4", "3, 4", "", "<i>", "Ogre", "9" * 40))
    if node.name == "select":
        return [(option := r.choice(node.select("option"))).get("value", option.text)]
    if node.name == "form":
        return [{field["name"]: typed for field in node.select("[name]")}]
    if node.name in ("input", "textarea"):
        kind = node.get("type")
        return [r.random() < 0.7 if kind == "checkbox" else node["max"] if kind == "range" else typed]
    return []


def any_call(player, r):
    """Something that his page offers, most often among his orders."""
    controls = player.select("[data-do]", "emc-orders" if r.random() < 0.6 else None) or player.select("[data-do]")
    panel, node = r.choice(controls)
    return panel, *json.loads(node["data-do"]), *any_value(node, r)
